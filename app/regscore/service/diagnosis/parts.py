"""The parts that a model's rows fall into: the groups of each label list, and weak segments."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Integers
from regscore.core.diagnosis.by_group import do_not_overlap
from regscore.core.segments.features import Condition
from regscore.service.diagnosis.diagnosed_rows import RowsOfModel
from regscore.service.rows import CheckedRows
from regscore.service.segments import WeakSegment

SEGMENT = "segment"  # what stands for the name of a label list, in a finding on a segment


class Partition(NamedTuple):
    """Row i is in the part `keys[codes[i]]`. The rows outside a segment have a code but no key."""

    by: str
    keys: Sequence[str]
    codes: Integers
    conditions: tuple[Condition, ...] = ()  # of a segment


def partitions_of(
    checked: CheckedRows, of_model: RowsOfModel, segments: Sequence[WeakSegment]
) -> list[Partition]:
    """The label lists, and then the model's segments."""
    partitions = list(_label_lists(checked, of_model))
    for segment in segments:
        if segment.model == of_model.model:
            partitions.append(_inside_and_outside(segment.conditions, of_model.positions))
    return partitions


def _label_lists(checked: CheckedRows, of_model: RowsOfModel) -> Iterator[Partition]:
    """A partition for each label list, except for bands of the truth.

    Such bands show a bias even for a perfect model.
    """
    rows = of_model.rows
    for by in checked.columns.groups:
        if checked.is_cut_by_truth(by):
            continue
        labels = checked.labels_of(by).select(of_model.positions)
        sampled = labels.codes[rows.sample_positions]
        # Groups whose truths do not overlap may be such bands under another name. They are not if
        # their predictions do not overlap either, as with a small shop and a large one.
        separates_truths = do_not_overlap(rows.sample.y_true, sampled)
        if not separates_truths or do_not_overlap(rows.sample.y_pred, sampled):
            yield Partition(by, labels.keys, labels.codes)


def _inside_and_outside(conditions: tuple[Condition, ...], rows: Integers | slice) -> Partition:
    is_inside = np.logical_and.reduce([condition.holds(rows) for condition in conditions])
    description = " and ".join(condition.in_words() for condition in conditions)
    codes = (~is_inside).view(np.uint8)  # 0 inside, and 1 outside
    return Partition(SEGMENT, [description], codes, conditions)
