"""Which record is kept, where several have one id."""

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.labels import Labels
from regscore.core.data.paths import FieldPath, field_name
from regscore.core.errors import CellError
from regscore.core.messages import Message, option
from regscore.core.phrases import quoted, shortened
from regscore.readers.join.ids import format_id
from regscore.readers.join.joined_rows import NO_ROW
from regscore.readers.join.side import Side
from regscore.readers.times.columns import read_times
from regscore.schemas.options import Options
from regscore.schemas.roles import PREDICTION_ROLES, kind_of

# The ranks of a record whose revision is missing, and of one that has no numbers.
_EARLIEST = -np.finfo(float).max
_FAILED = -np.inf


def standing_rows(side: Side, keys: Integers, options: Options) -> Integers:
    """The row that is kept for each key, in the order in which the keys first come.

    `keys` has a small number for each row, which is the same for rows that repeat each other.
    The row of the highest rank is kept. `duplicates=first` or `last` decides between rows of equal
    rank. Otherwise such rows are refused unless they agree.
    """
    counts = np.bincount(keys)
    if counts.max(initial=0) <= 1:
        return np.arange(len(keys))
    is_repeated = counts[keys] > 1
    rows = np.flatnonzero(is_repeated)
    ranks = _ranks(side, rows, options)
    # Each key's rows come together, with the one to keep at their end.
    tie_breaker = rows if options.duplicates == "last" else -rows
    order = np.lexsort((tie_breaker, ranks, keys[rows]))
    rows = rows[order]
    ranks = ranks[order]
    sorted_keys = keys[rows]
    ends = np.flatnonzero(np.append(sorted_keys[1:] != sorted_keys[:-1], True))
    sizes = np.diff(ends, prepend=-1)
    starts = ends - sizes + 1

    if options.duplicates not in ("first", "last"):
        winners = np.repeat(ends, sizes)
        is_tied = ranks == ranks[winners]
        _refuse_disagreement(side, rows[is_tied], rows[winners][is_tied])

    # The row that is kept takes the place of its key's first row. The other repeats are left out.
    standing: Integers = np.where(is_repeated, NO_ROW, np.arange(len(keys)))
    first_of_each_key = np.minimum.reduceat(rows, starts)
    standing[first_of_each_key] = rows[ends]
    is_kept: Mask = standing != NO_ROW
    return standing[is_kept]


def _refuse_disagreement(side: Side, rows: Integers, others: Integers) -> None:
    """Each of the rows must have the numbers and the variant of its counterpart among `others`."""
    for path in side.arrays:
        must_agree = path == ("variant",) or not kind_of(path).holds_labels
        if not must_agree:
            continue
        values = side.comparable(path)
        own = values[rows]
        other = values[others]
        both_are_missing = (own != own) & (other != other)  # Only NaN differs from itself.
        agree = _for_every_output((own == other) | both_are_missing)
        if not agree.all():
            later_of_each_pair = np.maximum(rows, others)
            raise _disagreement(side, path, row=int(later_of_each_pair[~agree].min()))


def _disagreement(side: Side, path: FieldPath, row: int) -> CellError:
    problem = Message(
        "repeats the id {} with another {}. "
        "If the rows are different cases, add the columns that tell them apart to {}. "
        "If one corrects the other, set {} to first, last or latest:COLUMN.",
        quoted(format_id(side.ids, row)),
        shortened(field_name(path)),
        option("id"),
        option("duplicates"),
    )
    return CellError(ErrorCode.DUPLICATE_ID, problem, side.id_fields[0], row)


def _ranks(side: Side, rows: Integers, options: Options) -> Floats:
    """A rank for each of the rows. Of the records of one id, that of the highest rank is kept.

    With `duplicates=latest:COLUMN` the rank is the time in that column, and otherwise it is 0. A
    failed call ranks lowest.
    """
    ranks = np.zeros(len(rows))
    if side.revisions is not None:
        cells = side.revisions
        if isinstance(cells, Labels):
            cells = [cells.keys[code] for code in cells.codes.tolist()]
        (times,) = read_times({side.name(("duplicates",)): cells}, options.time_format).values()
        ranks = np.nan_to_num(times.values[rows], nan=_EARLIEST)
    # A record with no numbers is a failed call, and gives way to its retry. But an empty truth may
    # be a correction that withdraws an earlier one.
    may_be_a_correction = side.is_truth and options.duplicates != "error"
    if not may_be_a_correction:
        ranks[_have_no_numbers(side, rows)] = _FAILED
    return ranks


def _have_no_numbers(side: Side, rows: Integers) -> Mask:
    """Which of the rows have no prediction, or on a side without predictions, no true value."""
    paths = [path for path in side.arrays if path[0] in PREDICTION_ROLES]
    paths = paths or [path for path in side.arrays if path[0] == "y_true"]
    if not paths:
        return np.zeros(len(rows), bool)
    are_missing = [_for_every_output(np.isnan(side.comparable(path)[rows])) for path in paths]
    all_are_missing: Mask = np.logical_and.reduce(are_missing)
    return all_are_missing


def _for_every_output(holds: Mask) -> Mask:
    return holds if holds.ndim == 1 else np.logical_and.reduce(holds, axis=1)
