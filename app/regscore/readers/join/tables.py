"""Reads a table with its truth or its history. A column is taken from the side that has it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from regscore.core.errors import InputError
from regscore.core.forecasting.ordering import number_by_series_and_time
from regscore.core.messages import Note
from regscore.core.phrases import listed
from regscore.readers.requests import TableRequest
from regscore.readers.tables.column_units import refuse_unlike_units
from regscore.readers.tables.columns import EVERY_COLUMN, column_in
from regscore.readers.tables.names import MissingColumnError, folded
from regscore.readers.tables.selection import parse_rule
from regscore.readers.tables.table import AnyTable
from regscore.readers.times import read_times
from regscore.schemas.fields import Request

_SEPARABLE = ("groups", "features", "by")
_USUAL_TIMES = ("time", "ds", "date", "datetime", "timestamp")


Reader = Callable[[TableRequest], AnyTable]


class WithCompanion(AnyTable):
    """A table with another beside it, whose fields stand under `name`."""

    def __init__(self, main: AnyTable, name: str, companion: AnyTable) -> None:
        refuse_unlike_units([*main.units.values(), *companion.units.values()])
        self._main, self._name, self._companion = main, name, companion
        self.units = {**companion.units, **main.units}
        self.notes = [*main.notes, *(Note(code, f"In the {name}: {text}") for code, text in companion.notes)]
        self.fields = {**main.fields, name: dict(companion.fields)}
        # `*` finds a column that both tables have twice.
        features, known = self.fields[name].pop("features", {}), main.fields.get("features", ())
        if added := {column: cells for column, cells in features.items() if column not in known}:
            self.fields[name]["features"] = added
        self.columns = dict(main.columns)
        for field, columns in companion.columns.items():
            key = field if name == "truth" and field not in ("id", "duplicates") else f"{name}_{field}"
            self.columns[key] = [*self.columns.get(key, ()), *columns]

    def row_number(self, index: int) -> int:
        return self._main.row_number(index)

    def place(self, field: str, index: int, output: int | None = None) -> str:
        above, _, own_field = field.partition(".")
        if above == self._name:
            return f"In the {self._name}: {self._companion.place(own_field, index, output)}"
        return self._main.place(field, index, output)


def with_truth(asked: TableRequest, read_predictions: Reader, read_truth: Reader) -> WithCompanion:
    choice = {field: list(names) for field, names in asked.choice.items()}
    y_true = {"y_true": choice.pop("y_true")} if "y_true" in choice else {}
    of_both = {
        "revision": list(choice.get("revision", ())),
        "features": [EVERY_COLUMN] if EVERY_COLUMN in choice.get("features", ()) else [],
    }
    truth_id = asked.layout.truth_id or choice.get("id")
    predictions = _SideRequest(asked, choice, ("id", *(field for field in asked.needs if field != "y_true")))
    truth = _SideRequest(asked, y_true | of_both | ({"id": list(truth_id)} if truth_id else {}), ("id", "y_true"))
    truth.own_rules = asked.layout.truth_where or []

    # A refusal says which column a side lacks. That column is then asked of the other side, until nothing moves.
    first = second = None
    while first is None or second is None:
        first = first or predictions.read(read_predictions, truth)
        second = second or truth.read(partial(_read_companion, "truth", read_truth), predictions)
        first = None if predictions.has_changed else first
        second = None if truth.has_changed else second
    return WithCompanion(first, "truth", second)


def _without_rules_on(column: str, rules: Sequence[str]) -> list[str]:
    return [rule for rule in rules if folded(parse_rule(rule).column) != folded(column)]


def _read_companion(name: str, read: Reader, asked: TableRequest) -> AnyTable:
    """Says which table a refusal is about."""
    try:
        return read(asked)
    except InputError as error:
        error.message = f"In the {name}: {error.message}"
        raise


class _SideRequest:
    """What is asked of one side. It changes as either side turns out to lack a column."""

    def __init__(self, asked: TableRequest, choice: dict[str, list[str]], needs: Sequence[str]) -> None:
        self._asked, self._choice, self._needs = asked, choice, list(needs)
        self._rules = list(asked.layout.where or ())
        self.own_rules: list[str] = []  # On their columns they take the place of the rules for both sides.
        self._lacks: dict[tuple[str, str | None], MissingColumnError] = {}
        self.has_changed = False

    def read(self, read: Reader, other: "_SideRequest") -> AnyTable | None:
        self.has_changed = False
        rules = [rule for rule in self._rules if not self._has_own_rule(parse_rule(rule).column)]
        try:
            return read(self._asked.for_side(self._choice, tuple(self._needs), where=rules, truth_where=self.own_rules))
        except MissingColumnError as error:
            self._give_up(error, other)
            return None

    def _has_own_rule(self, column: str | None) -> bool:
        return any(folded(parse_rule(rule, "truth_where").column) == folded(column or "") for rule in self.own_rules)

    def _give_up(self, error: MissingColumnError, other: "_SideRequest") -> None:
        field, column = error.field, error.column
        is_for_this_side = field in ("id", "truth_where") or (field == "where" and other._has_own_rule(column))
        if is_for_this_side or (field, column) in self._lacks:
            raise error
        self._lacks[field, column] = error
        if column is None:
            self._look_for_twin(error, other)
        elif (field, column) in other._lacks:
            names = other._lacks[field, column].available_columns or []
            detail = f"{error.message} Nor is it in the other table, whose columns are {listed(names)}."
            raise InputError(error.code, detail, field, None, [*(error.available_columns or ()), *names])
        elif field == "where":
            self._rules = _without_rules_on(column, self._rules)
        else:
            self._move(field, column, other)

    def _move(self, field: str, column: str, other: "_SideRequest") -> None:
        """The columns of one field stay together, unless each is a list of its own."""
        moved = self._choice[field]
        if field in _SEPARABLE:
            moved = [each for each in moved if column in (column_in(field, each), each.partition("=")[2])]
        self._choice[field] = [name for name in self._choice[field] if name not in moved]
        if field in self._needs:
            self._hand_over(field, other)
        if field != "revision":
            other._choice[field] = [*other._choice.get(field, ()), *moved]
            other.has_changed = True

    def _look_for_twin(self, error: MissingColumnError, other: "_SideRequest") -> None:
        """With no usual name, truth and predictions may have one name, as a Kaggle submission and its solution do."""
        field, twin = error.field, "y_pred" if error.field == "y_true" else "y_true"
        available = {folded(name) for name in error.available_columns or ()}
        if other._choice.get(twin) and available.issuperset(map(folded, other._choice[twin])):
            self._choice[field] = list(other._choice[twin])
        elif (lacked := other._lacks.get((twin, None))) is not None:
            ids = {folded(name) for wants in (self, other) for name in wants._choice.get("id", ["id"])}
            others = {folded(name) for name in lacked.available_columns or ()} - ids
            shared = [name for name in error.available_columns or () if folded(name) in others]
            if len(shared) != 1:
                raise error
            self._choice[field], other._choice[twin] = shared, list(shared)
        elif field == "y_true":
            self._hand_over(field, other)

    def _hand_over(self, field: str, other: "_SideRequest") -> None:
        self._needs.remove(field)
        other._needs.append(field)
        other.has_changed = True


def with_history(asked: TableRequest, main: AnyTable, read_history: Reader) -> WithCompanion:
    """It has the main table's column names, or a usual one for its time. It needs no column but the truth."""
    choice = {field: names for field in Request.declared["history"].members if (names := main.columns.get(field))}
    if "cutoff" in main.columns:
        choice.setdefault("time", ["time"])
    rules, untried = list(asked.layout.where or ()), set(_USUAL_TIMES)
    while True:
        try:
            history = _read_companion("history", read_history, asked.for_side(choice, ("y_true",), where=rules))
        except MissingColumnError as error:
            if error.field == "where":
                rules = _without_rules_on(error.column or "", rules)
            elif error.field == "y_true":
                raise
            else:
                del choice[error.field]
                usual = [name for name in error.available_columns or () if folded(name) in untried]
                if error.field == "time" and len(usual) == 1:
                    choice["time"], untried = usual, set()
        else:
            both = WithCompanion(main, "history", history)
            is_guess = "time" in choice and choice["time"] != main.columns.get("time")
            if not is_guess or _can_cut(both.fields, asked.options.get("time_format")):
                return both
            del choice["time"]


def _can_cut(fields: Mapping[str, Any], time_format: str | None) -> bool:
    """A column that nobody named must cause no refusal: its times are like the others, and no series repeats one."""
    history, scored = fields["history"], {**fields.get("truth", {}), **fields}
    columns = {name: scored[name] for name in ("time", "cutoff") if name in scored} | {"past": history["time"]}
    try:
        past = read_times(columns, time_format)["past"].values
    except InputError:
        return False
    series = history["series"].codes if "series" in history else np.zeros(len(past), np.intp)
    return not np.isnan(past).any() and len(number_by_series_and_time(series, past)[1]) == len(past)
