"""A summary with intervals keeps its rows' moments in buckets, which a merge then resamples."""

import hashlib

import numpy as np

from regscore.core.data.arrays import Integers
from regscore.core.data.dataset import Dataset
from regscore.core.data.labels import Labels
from regscore.service.slices import WHOLE

# More give steadier intervals, and larger summaries.
BUCKETS_OF_ALL_ROWS = 512
BUCKETS_OF_A_GROUP = 64

_ROWS_BEHIND_THE_SEED = 4_096


def count_buckets(by: str) -> int:
    return BUCKETS_OF_ALL_ROWS if by == WHOLE else BUCKETS_OF_A_GROUP


def buckets_of_rows(dataset: Dataset) -> Integers:
    """A cluster's bucket follows from its label, so all shards agree. A row's is random."""
    if dataset.clusters is not None:
        return _by_label(dataset.clusters)
    generator = np.random.default_rng([_seed_of(dataset), dataset.n_rows])
    return generator.integers(0, BUCKETS_OF_ALL_ROWS, dataset.n_rows, dtype=np.uint16)


def _by_label(labels: Labels) -> Integers:
    """Stored summaries rest on this hash, so it may never change."""
    texts = (key.encode(errors="replace") for key in labels.keys)
    digests = b"".join(hashlib.blake2b(text, digest_size=2).digest() for text in texts)
    bucket_of_key = np.frombuffer(digests, "<u2") % BUCKETS_OF_ALL_ROWS
    return np.take(bucket_of_key, labels.codes).astype(np.uint16)


def _seed_of(dataset: Dataset) -> int:
    """With one seed for all, shards that are sorted alike would fill each bucket alike."""
    step = dataset.n_rows // _ROWS_BEHIND_THE_SEED + 1
    columns = [dataset.y_true, *(prediction.point for prediction in dataset.predictions)]
    some_rows = np.concatenate([values[:, ::step] for values in columns])
    return int.from_bytes(hashlib.blake2b(some_rows.tobytes(), digest_size=8).digest())
