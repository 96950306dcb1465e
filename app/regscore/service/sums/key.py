"""What tells one sum from another: the cuts of `sum_by`, and the cutoff."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.columns import Columns
from regscore.core.data.labels import Labels
from regscore.core.data.paths import field_name
from regscore.core.data.periods import period_numbers
from regscore.core.data.slicing import Cut, parse_slicing
from regscore.core.data.slicing_keys import crossed_key
from regscore.core.data.sums import codes_of
from regscore.core.data.times import Times
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, option
from regscore.schemas.limits import NO_LIMITS
from regscore.service.slicings import Values, check_is_dated, cut_values, labels_of

# For each role, such as `time`, the names of the table's columns that were read for it.
ColumnsByRole = Mapping[str, Sequence[str]]

# A cut may call these by their role, or by the name of their column.
_ROLES_WITH_TWO_NAMES = ("time", "cutoff", "series")


class KeyPart(NamedTuple):
    cut: Cut
    values: Values  # of each row; labels, where the cut has bins

    def codes(self) -> Integers:
        """A code for each row. Rows share it if the cut puts them into one group."""
        if isinstance(self.values, Labels):
            return self.values.codes
        numbers = self.values.values if isinstance(self.values, Times) else self.values
        if self.cut.period:
            numbers = period_numbers(numbers, self.cut.period)
        return codes_of(numbers)

    def select(self, rows: Integers) -> "KeyPart":
        return KeyPart(self.cut, selected(self.values, rows))

    def label_of(self, row: int) -> str:
        own = selected(self.values, np.array([row]))
        if not isinstance(own, Labels):
            own = labels_of(own, self.cut, None, NO_LIMITS)
        return own.keys[int(own.codes[0])]


@dataclass(frozen=True)
class SumKey:
    parts: Sequence[KeyPart]
    period: KeyPart | None  # the part that becomes the sums' time
    notes: Sequence[Note]

    def of_row(self, row: int) -> str:
        """The name of the row's sum, as `by` would write it, such as `north * 2026-W03`."""
        return crossed_key(part.label_of(row) for part in self.parts)


def make_key(
    sum_by: str, columns: Columns, by_role: ColumnsByRole, baseline: int, kept: Integers | None
) -> SumKey:
    """The key of `sum_by`. Any cutoff is a part too, so that no sum mixes two forecasts.

    A cut of `y_pred` reads the model at `baseline`. Bins of equal count are made from the rows
    `kept`, or from all rows if that is None.
    """
    parts = []
    notes: list[Note] = []
    for written in parse_slicing(sum_by, "sum_by"):
        cut = as_role(written, by_role)
        values, on_horizons = cut_values(cut, columns, baseline)
        notes += on_horizons
        check_is_dated(values, written)
        if cut.has_bins:
            values = labels_of(values, cut, kept, NO_LIMITS)
        parts.append(KeyPart(cut, values))

    periods = [part for part in parts if part.cut.period and part.cut.name != "cutoff"]
    if len(periods) > 1:
        message = Message(
            "{} takes one period, which becomes the time of the sums. Leave the others out.",
            option("sum_by"),
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, "sum_by")
    by_cutoff = Cut("cutoff", role="sum_by")
    if "cutoff" in columns.times and all(part.cut != by_cutoff for part in parts):
        parts.append(KeyPart(by_cutoff, columns.times["cutoff"]))
    return SumKey(parts, periods[0] if periods else None, notes)


def as_role(cut: Cut, by_role: ColumnsByRole) -> Cut:
    """The cut, with the role's name in place of the column's.

    Where the column `day` is the time, `day:week` means `time:week`.
    """
    for role in _ROLES_WITH_TWO_NAMES:
        is_own_column = cut.name.casefold() in map(str.casefold, by_role.get(role, ()))
        # The series are read as labels, which cannot be cut into periods.
        is_period_of_series = role == "series" and bool(cut.period)
        if is_own_column and not is_period_of_series:
            return cut._replace(name=role)
    return cut


def field_of(cut: Cut, columns: Columns) -> str:
    """The field that holds the cut's column, as a refusal names it."""
    by_folded = {field.casefold(): field for field in columns.lengths}
    paths = (cut.path, ("features", cut.name), ("groups", cut.name), (cut.name,))
    candidates = [field_name(path).casefold() for path in paths]
    return next(by_folded[each] for each in candidates if each in by_folded)


def comparable(values: Values) -> Floats | Integers:
    """A number for each row, which is equal where the values are."""
    if isinstance(values, Labels):
        return values.codes
    return values.values if isinstance(values, Times) else values


def selected(values: Values, rows: Integers) -> Values:
    if isinstance(values, Labels):
        return values.select(rows)
    if isinstance(values, Times):
        return Times(values.values[rows], values.dated)
    return values[rows]
