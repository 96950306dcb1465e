"""Numbers are scored as written, without their unit. That is right only while the units agree."""

import re
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, Wording
from regscore.core.phrases import listed, quoted
from regscore.schemas.requests import MODEL_FIELDS

_ON_THE_SCALE_OF_THE_TRUTH = ("y_true", "models", *MODEL_FIELDS)
# Units that multiply their number, and so may not stand beside a column of bare numbers.
# A bare number beside $5 is most likely dollars, but beside 5% it may be 5 or 0.05.
_MULTIPLE = re.compile(
    r"""
    [%‰¢千万萬億亿]
    | \b (
        [kmb] | mn | mm | bn | mio | mrd | tsd | thousand | [mb]illion  # factors above 1
        | pct | percent | bps?                                          # factors below 1
    ) s? \b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_WAY_OUT = "Convert them to one unit, and write it in every cell or in none."


class ColumnUnit(NamedTuple):
    field: str  # the column's role
    output: int
    column: str
    unit: str  # empty for bare numbers


# By the array's field name and the output. A column that has shown no number is absent.
ColumnUnits = Mapping[tuple[str, int], ColumnUnit]


def describe_unit(unit: str) -> Wording:
    if not unit:
        return "no unit"
    return Message("the unit {}", quoted(unit))


def pool_units(earlier: ColumnUnits, later: ColumnUnits) -> ColumnUnits:
    """The units of two runs of rows together, from one file or two. Refuses any that disagree."""
    for key, column in later.items():
        if key in earlier and column.unit != earlier[key].unit:
            message = Message(
                "Column {} in some rows, but {} in earlier ones. {}",
                _describe_column(column),
                describe_unit(earlier[key].unit),
                _WAY_OUT,
            )
            raise InputError(ErrorCode.MIXED_UNITS, message, column.field)
    pooled = {**later, **earlier}
    refuse_unlike_units(pooled.values())
    return pooled


def refuse_unlike_units(columns: Iterable[ColumnUnit]) -> None:
    """For each output, the truth and all that predicts it must be on one scale."""
    first_with_unit: dict[int, dict[str, ColumnUnit]] = {}  # by output, and then by unit
    for column in columns:
        if column.field in _ON_THE_SCALE_OF_THE_TRUTH:
            of_output = first_with_unit.setdefault(column.output, {})
            of_output.setdefault(column.unit, column)

    for of_output in first_with_unit.values():
        for one, other in combinations(of_output.values(), 2):
            both_have_units = bool(one.unit and other.unit)
            if both_have_units or _MULTIPLE.search(one.unit + other.unit):
                message = Message(
                    "Column {}, but {}. {}",
                    _describe_column(one),
                    _describe_column(other),
                    _WAY_OUT,
                )
                raise InputError(ErrorCode.MIXED_UNITS, message, other.field)


def notes_on_units(units: ColumnUnits, noted: ColumnUnits) -> list[Note]:
    """A note for each unit that was ignored, leaving out the columns that were noted before."""
    names_by_unit: dict[str, list[str]] = {}
    for key, column in units.items():
        if column.unit and key not in noted:
            names_by_unit.setdefault(column.unit, []).append(column.column)

    notes = []
    for unit, names in names_by_unit.items():
        distinct_names = list(dict.fromkeys(names))
        message = Message(
            "The numbers of {} were read as written, without {}.",
            listed(distinct_names),
            describe_unit(unit),
        )
        notes.append(Note(NoteCode.UNIT_IGNORED, message))
    return notes


def _describe_column(column: ColumnUnit) -> Message:
    return Message("{} has {}", quoted(column.column), describe_unit(column.unit))
