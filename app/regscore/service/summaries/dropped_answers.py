"""The answers among each group's dropped rows, from which a merge gets the group's answer rate."""

from collections.abc import Iterable, Mapping

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.service.rows import CheckedRows

# By a group's key, counts of its dropped rows: for each model, those with a truth and a prediction;
# and last, those with a truth. A group that lost no row with a truth has no entry.
DroppedAnswers = Mapping[str, Floats]


def count_dropped_answers(rows: CheckedRows, by: str) -> DroppedAnswers:
    if not rows.n_dropped:
        return {}
    keys = rows.columns.groups[by].keys
    answered, with_truth = rows.count_answers(by)
    n_scored = np.bincount(rows.labels_of(by).codes, minlength=len(keys))
    counts: Floats = np.vstack([answered, with_truth[0]])
    counts -= n_scored  # A scored row is in every count, so this leaves the dropped rows.
    lost_a_truth = np.flatnonzero(counts[-1]).tolist()
    return {keys[group]: counts[:, group] for group in lost_a_truth}


def pooled_dropped_answers(parts: Iterable[DroppedAnswers]) -> DroppedAnswers:
    pooled: dict[str, Floats] = {}
    for part in parts:
        for key, counts in part.items():
            pooled[key] = pooled.get(key, 0) + counts
    return pooled
