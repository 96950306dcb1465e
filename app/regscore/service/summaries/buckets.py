"""A summary with intervals keeps its rows' moments in buckets, which a merge then resamples."""

import hashlib

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.dataset import Dataset
from regscore.core.data.labels import Labels
from regscore.core.dependence.repeats import first_row_of_each, hashes_of
from regscore.service.slices import WHOLE

# More give steadier intervals, and larger summaries.
BUCKETS_OF_ALL_ROWS = 512
BUCKETS_OF_A_GROUP = 64

_ROWS_BEHIND_THE_SEED = 4_096
_ROWS_LOOKED_AT = 20_000  # to tell whether the truths are mostly distinct
_LEAST_SHARE_DISTINCT = 0.9


def count_buckets(by: str) -> int:
    return BUCKETS_OF_ALL_ROWS if by == WHOLE else BUCKETS_OF_A_GROUP


def buckets_of_rows(dataset: Dataset, *, is_batch: bool) -> Integers:
    """The bucket of each row, among the `BUCKETS_OF_ALL_ROWS`.

    The rows of a cluster share a bucket, as do the repeats of one case. Independent rows are dealt
    out at random.
    """
    if dataset.clusters is not None:
        return _by_label(dataset.clusters)
    generator = np.random.default_rng([_seed_of(dataset), dataset.n_rows])
    dependence = dataset.dependence
    y_true = dataset.y_true[0]
    if dependence.cases is not None and _different_cases_share_truths(dependence.cases, y_true):
        # A hash of the truth would crowd many cases into few buckets.
        bucket_of_case = generator.integers(0, BUCKETS_OF_ALL_ROWS, dataset.n_rows, dtype=np.uint16)
        return bucket_of_case.take(dependence.cases)
    # A hash of the truth gives repeats one bucket, even those that lie in different batches.
    if dependence.cases is not None or (is_batch and _are_mostly_distinct(y_true)):
        return hashes_of(y_true, BUCKETS_OF_ALL_ROWS).astype(np.uint16)
    return generator.integers(0, BUCKETS_OF_ALL_ROWS, dataset.n_rows, dtype=np.uint16)


def _different_cases_share_truths(cases: Integers, y_true: Floats) -> bool:
    return not _are_mostly_distinct(y_true[first_row_of_each(cases)])


def _are_mostly_distinct(values: Floats) -> bool:
    some = values[:_ROWS_LOOKED_AT]
    return len(np.unique(some)) >= _LEAST_SHARE_DISTINCT * len(some)


def _by_label(labels: Labels) -> Integers:
    """Stored summaries rest on this hash, so it may never change."""
    texts = (key.encode(errors="replace") for key in labels.keys)
    digests = b"".join(hashlib.blake2b(text, digest_size=2).digest() for text in texts)
    bucket_of_key = np.frombuffer(digests, "<u2") % BUCKETS_OF_ALL_ROWS
    return np.take(bucket_of_key, labels.codes).astype(np.uint16)


def _seed_of(dataset: Dataset) -> int:
    """A seed from the data. With a fixed one, shards that are sorted alike would be dealt alike."""
    step = dataset.n_rows // _ROWS_BEHIND_THE_SEED + 1
    columns = [dataset.y_true, *(prediction.point for prediction in dataset.predictions)]
    some_rows = np.concatenate([values[:, ::step] for values in columns])
    return int.from_bytes(hashlib.blake2b(some_rows.tobytes(), digest_size=8).digest())
