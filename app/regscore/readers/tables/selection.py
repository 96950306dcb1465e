"""Which columns of a table are read, and as what; and which rows, by the rules of `where`."""

import dataclasses
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Mask
from regscore.core.data.columns import FieldPath, field_of
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.core.phrases import listed, quoted
from regscore.readers.labels.spellings import trim_times
from regscore.readers.tables.names import PADDING, parameter_of
from regscore.readers.tables.number_spellings import MISSING_WORDS, digits_of, numbers_in
from regscore.schemas.fields import DATA_FIELDS, Layout

RULE_OPTIONS = ("where", "truth_where")

_RULE = re.compile(r"(.+?)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)
_SIGNS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# Unlike NUMBER_PATTERN it bounds the exponent: an id such as 12e4567 is text, not infinity.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
SCORED_FIELDS = ("y_true", "y_pred", "models")


class Rule(NamedTuple):
    column: str
    sign: str
    value: str
    field: str  # the option that gives it
    decimal: str | None = None  # the mark of its column


def parse_rules(layout: Layout) -> list[Rule]:
    return [parse_rule(text, field) for field in RULE_OPTIONS for text in getattr(layout, field) or ()]


def parse_rule(text: str, field: str = "where") -> Rule:
    parts = _RULE.fullmatch(text.strip())
    # SQL's <> and a mistyped => would be read as a sign and the start of a value.
    if parts is None or parts[2] + parts[3][:1] in ("<>", "=>", "=<"):
        detail = f"{quoted(text)} is not a rule. Write a column, one of = != < <= > >=, and a value: status=200."
        raise InputError(ErrorCode.INVALID_VALUE, detail, field)
    return Rule(parts[1].strip(), parts[2].replace("==", "="), parts[3].strip(), field)


def empty_table(layout: Layout, without_rules: str) -> InputError:
    """A table that the rules have emptied has the code of an empty one, since among many files both are ordinary."""
    if not (rules := [*(layout.where or ()), *(layout.truth_where or ())]):
        return InputError(ErrorCode.EMPTY_TABLE, without_rules)
    field = "truth_where" if layout.truth_where else "where"
    cause = f"No row is kept by {option(field)}: none satisfies {'all of ' if rules[1:] else ''}{listed(rules)}."
    return InputError(ErrorCode.EMPTY_TABLE, f"{cause} A value takes no quotes, and its letter case counts.", field)


def rows_satisfying(ruled: Iterable[tuple[pl.Series, Rule]], rows: int) -> Mask:
    kept = np.ones(rows, np.bool_)
    for cells, rule in ruled:
        kept &= _satisfies(cells, rule)
    return kept


def _satisfies(cells: pl.Series, rule: Rule) -> Mask:
    holds, decimal = _SIGNS[rule.sign], rule.decimal
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    texts, value = cells.cast(pl.String).str.strip_chars(PADDING).fill_null(""), rule.value
    if value.lower() in ("true", "false"):
        texts, value = texts.str.to_lowercase(), value.lower()
    elif _DATE.match(value):
        texts, value = _as_moments(texts), _as_moments(pl.Series([value])).item()
    satisfied: Mask = holds(texts, value).to_numpy(writable=True)
    if rule.sign not in ("=", "!="):
        satisfied &= ~texts.str.to_lowercase().is_in(MISSING_WORDS).to_numpy()
    unit = ""
    if digits_of(value) != value and (amount := numbers_in(pl.Series([value]), decimal)).units is not None:
        value, unit = str(amount.values[0]), amount.unit_among()
    value = value.replace(decimal or ".", ".")
    if _NUMBER.fullmatch(value):
        values, _, units = numbers_in(texts, decimal)
        numbers, limit = values.to_numpy(), float(value)
        # $120 is above 100, but the code AB 7 is not 7.
        if unit or rule.sign in ("=", "!="):
            numbers = np.where(not unit if units is None else units.fill_null(unit) == unit, numbers, np.nan)
        satisfied = np.where(np.isnan(numbers), satisfied, holds(numbers, limit))
        # Long ids that differ may be the same float.
        for at in np.flatnonzero(numbers == limit).tolist() if abs(limit) >= 2**53 else ():
            if _NUMBER.fullmatch(texts[at]):
                satisfied[at] = holds(Decimal(texts[at]), Decimal(value))
    return satisfied


def _as_moments(texts: pl.Series) -> pl.Series:
    """The spellings of ISO 8601 as one, in which the order of the text is that of time."""
    bare = texts.str.replace(r"^(.{10})T", "$1 ").str.replace(r"(Z|\+00:?00)$", "")
    return trim_times(bare.str.replace(r"^(.{10} \d\d:\d\d)$", "$1:00"))


@dataclass(frozen=True)
class Selection:
    names: Sequence[str]  # of all the file's columns
    paths: dict[FieldPath, list[int]]  # the positions of the columns behind each array of the request
    watched: Sequence[int] = ()  # columns that are read only to warn of a mistake
    rules: Sequence[tuple[int, Rule]] = ()  # of `where`, each with its column
    optional: frozenset[int] = frozenset()  # columns that are passed over if their type does not serve
    row_noun: str = "row"
    marks: Mapping[int, str | None] = dataclasses.field(default_factory=dict)  # decimal marks, in CSV and sheets

    @cached_property
    def fields(self) -> dict[str, list[int]]:
        """The positions, by the field that they fill."""
        by_field: dict[str, list[int]] = {}
        for path, positions in self.paths.items():
            by_field.setdefault(field_of(path), []).extend(positions)
        return by_field

    @cached_property
    def numbers(self) -> dict[int, str]:
        """The columns to read as numbers, each with the first field that it serves."""
        return self._serving([field for field in self.fields if not DATA_FIELDS[field].holds_labels])

    @cached_property
    def labels(self) -> dict[int, str]:
        return self._serving([field for field, kind in DATA_FIELDS.items() if kind.holds_labels])

    @cached_property
    def texts(self) -> dict[int, str]:
        """The columns whose spelling counts: labels, and those that rules look at."""
        return {at: rule.field for at, rule in self.rules} | self.labels

    @cached_property
    def scored(self) -> list[int]:
        """The columns of true values and of predictions."""
        return list(self._serving(SCORED_FIELDS))

    @cached_property
    def positions(self) -> list[int]:
        return sorted({*self.numbers, *self.texts, *self.watched})

    @cached_property
    def values_per_row(self) -> int:
        return sum(map(len, self.paths.values()))

    def _serving(self, fields: Sequence[str]) -> dict[int, str]:
        served: dict[int, str] = {}
        for field in fields:
            for position in self.fields.get(field, ()):
                served.setdefault(position, parameter_of(field))
        return served
