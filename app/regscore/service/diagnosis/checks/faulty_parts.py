"""Whether one group or segment needs a correction that the other rows do not."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from operator import itemgetter

import numpy as np

from regscore.core.diagnosis.by_group import GroupMeans, error_left_by_lines
from regscore.core.inference.withholding import FEWEST_UNITS
from regscore.core.messages import Message, Note
from regscore.core.phrases import counted, in_full, quoted
from regscore.service.diagnosis.checks.miscalibration import Miscalibration, find_miscalibration
from regscore.service.diagnosis.checks.wrong_unit import (
    WrongUnit,
    find_power_of_ten,
    find_wrong_unit,
)
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows, shortfall
from regscore.service.diagnosis.lines import Line
from regscore.service.diagnosis.parts import Partition

_MOST_PARTS_TRIED = 10
_RISK = 0.0002  # of a false alarm, for each part
_FEWEST_ROWS = 10  # of a part
_FEWEST_ROWS_TO_CALIBRATE = 30
_MOST_ERROR_LEFT = 0.8  # by a part's own correction, as a share of its error before
_LEAST_GAIN_ON_ALL_ROWS = 0.02  # as a share of their RMSE
_MOST_OVERLAP = 0.1  # the share of a part's rows that an earlier finding may cover
_LONGEST_DESCRIPTION = 300  # of a segment, in characters

_Check = Callable[[DiagnosedRows], WrongUnit | Miscalibration | None]


@dataclass(frozen=True, kw_only=True)
class FaultyPart:
    fault: WrongUnit | Miscalibration  # its figures are those of the part
    partition: Partition
    key: str
    n_rows: int

    @property
    def correction(self) -> Line:
        return self.fault.correction

    def note(self) -> Note:
        place = Message("In the group {} of {}", quoted(self.key), quoted(self.partition.by))
        if self.partition.conditions:
            place = Message("In the segment where {}", in_full(self.key, _LONGEST_DESCRIPTION))
        code, fault = self.fault.note()
        message = Message(
            "{} ({}): {} That is for these rows alone.", place, counted(self.n_rows, "row"), fault
        )
        return Note(code, message)


def find_parts_in_wrong_unit(
    rows: DiagnosedRows, partitions: Sequence[Partition]
) -> list[FaultyPart]:
    def check(part: DiagnosedRows) -> WrongUnit | None:
        return find_wrong_unit(part, spread=rows.spread) or find_power_of_ten(part)

    return _faulty_parts(rows, partitions, check)


def find_miscalibrated_parts(
    rows: DiagnosedRows, partitions: Sequence[Partition], for_all: Miscalibration | None
) -> list[FaultyPart]:
    """The parts that a correction of their own mends far better than `for_all` does.

    `for_all` is the correction of all rows. If that is None, a part must beat its scores as sent.
    """

    def check(part: DiagnosedRows) -> Miscalibration | None:
        if not _has_enough_to_calibrate(part):
            return None
        own = find_miscalibration(part, risk=_RISK)
        if own is None:
            return None
        before, after = own.scores[own.measure]
        if for_all is not None:
            before = part.score(own.measure, for_all.correction.apply(part.y_pred))
        error_to_beat = _MOST_ERROR_LEFT * shortfall(own.measure, before)
        if shortfall(own.measure, after) < error_to_beat and _matters(own, part, rows):
            return own
        return None

    return _faulty_parts(rows, partitions, check)


def _has_enough_to_calibrate(part: DiagnosedRows) -> bool:
    """Whether the part has enough rows and clusters. A few may be off together by chance."""
    clusters = part.dataset.clusters
    has_few_clusters = clusters is not None and len(np.unique(clusters.codes)) < FEWEST_UNITS
    return part.n_rows >= _FEWEST_ROWS_TO_CALIBRATE and not has_few_clusters


def _matters(own: Miscalibration, part: DiagnosedRows, rows: DiagnosedRows) -> bool:
    """Whether the part's own correction would cut the RMSE of all rows by enough."""
    mended = part.with_predictions(own.correction.apply(part.y_pred))
    fall_of_mse = part.total_weight / rows.total_weight * (part.rmse**2 - mended.rmse**2)
    return rows.rmse**2 - fall_of_mse < ((1 - _LEAST_GAIN_ON_ALL_ROWS) * rows.rmse) ** 2


def _faulty_parts(
    rows: DiagnosedRows, partitions: Sequence[Partition], check: _Check
) -> list[FaultyPart]:
    """The parts in which `check` finds a fault.

    They hardly overlap, since a row in two of them would be corrected twice.
    """
    found = []
    is_covered = np.zeros(rows.n_rows, bool)
    for partition, code in islice(_most_promising(rows, partitions), _MOST_PARTS_TRIED):
        positions = np.flatnonzero(partition.codes == code)
        if is_covered[positions].mean() > _MOST_OVERLAP:
            continue
        # What keeps a check from telling in one part is no obstacle to the whole diagnosis.
        fault = check(replace(rows.select(positions), obstacles=[]))
        if fault is None:
            continue
        key = partition.keys[code]
        found.append(FaultyPart(fault=fault, partition=partition, key=key, n_rows=len(positions)))
        is_covered[positions] = True
    return found


def _most_promising(
    rows: DiagnosedRows, partitions: Sequence[Partition]
) -> Iterator[tuple[Partition, int]]:
    """The parts that a line of their own would mend, the best mended first.

    Each is given as its partition, and its code there.
    """
    sample = rows.sample
    candidates = []
    for partition in partitions:
        groups = GroupMeans(partition.codes[rows.sample_positions], sample.weights)
        error_left = error_left_by_lines(sample.y_true, sample.y_pred, groups)
        is_a_part = (groups.sizes >= _FEWEST_ROWS) & (groups.sizes < sample.n_rows)
        is_promising = is_a_part & (error_left < _MOST_ERROR_LEFT)
        # The rows outside a segment have a code beyond the keys, and are no part.
        for code in np.flatnonzero(is_promising[: len(partition.keys)]).tolist():
            candidates.append((error_left[code], partition, code))
    for _, partition, code in sorted(candidates, key=itemgetter(0)):
        yield partition, code
