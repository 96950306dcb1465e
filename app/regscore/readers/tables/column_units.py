"""Numbers are scored as written, without their unit. That is right only while the units agree."""

import re
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.errors import InputError
from regscore.core.messages import Note
from regscore.core.phrases import listed, quoted
from regscore.schemas.fields import MODEL_FIELDS

_ON_THE_SCALE_OF_THE_TRUTH = ("y_true", "models", *MODEL_FIELDS)
# A bare number beside $5 is most likely dollars, but beside 5% it may be 5 or 0.05.
_MULTIPLE = re.compile(r"(?i)[%‰¢千万萬億亿]|\b([kmb]|mn|mm|bn|mio|mrd|tsd|pct|percent|bps?|thousand|[mb]illion)s?\b")
_WAY_OUT = "Convert them to one unit, and write it in every cell or in none."


class ColumnUnit(NamedTuple):
    field: str
    output: int
    column: str
    unit: str  # empty for bare numbers


# By the array of the request and the output. A column that has shown no number is absent.
ColumnUnits = Mapping[tuple[str, int], ColumnUnit]


def describe_unit(unit: str) -> str:
    return f"the unit {quoted(unit)}" if unit else "no unit"


def pool_units(earlier: ColumnUnits, later: ColumnUnits) -> ColumnUnits:
    """Of two runs of rows, from one file or from two."""
    for key, each in later.items():
        if key in earlier and each.unit != earlier[key].unit:
            cause = f"Column {quoted(each.column)} has {describe_unit(each.unit)} in some rows"
            detail = f"{cause}, but {describe_unit(earlier[key].unit)} in earlier ones. {_WAY_OUT}"
            raise InputError(ErrorCode.MIXED_UNITS, detail, each.field)
    pooled = {**later, **earlier}
    refuse_unlike_units(pooled.values())
    return pooled


def refuse_unlike_units(columns: Iterable[ColumnUnit]) -> None:
    """Among the truth and all that predicts it."""
    by_output: dict[int, dict[str, ColumnUnit]] = {}
    for each in columns:
        if each.field in _ON_THE_SCALE_OF_THE_TRUTH:
            by_output.setdefault(each.output, {}).setdefault(each.unit, each)
    for one, other in (pair for found in by_output.values() for pair in combinations(found.values(), 2)):
        if (one.unit and other.unit) or _MULTIPLE.search(one.unit + other.unit):
            first, second = (f"{quoted(each.column)} has {describe_unit(each.unit)}" for each in (one, other))
            raise InputError(ErrorCode.MIXED_UNITS, f"Column {first}, but {second}. {_WAY_OUT}", other.field)


def notes_on_units(units: ColumnUnits, noted: ColumnUnits) -> list[Note]:
    columns: dict[str, dict[str, None]] = {}
    for key, each in units.items():
        if each.unit and key not in noted:
            columns.setdefault(each.unit, {})[each.column] = None
    return [
        Note(
            NoteCode.UNIT_IGNORED,
            f"The numbers of {listed([*names])} were read as written, without {describe_unit(unit)}.",
        )
        for unit, names in columns.items()
    ]
