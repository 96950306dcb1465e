"""Reads a table with its truth. A column is taken from the side that has it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from regscore.core.errors import InputError
from regscore.core.messages import Note, listed
from regscore.readers.requests import TableRequest
from regscore.readers.tables.column_units import Units, refuse_unlike_units
from regscore.readers.tables.columns import EVERY_COLUMN, column_in
from regscore.readers.tables.names import MissingColumnError, folded
from regscore.readers.tables.rules import parse_rules
from regscore.schemas.fields import Layout

_SEPARABLE = ("groups", "features", "by")


class Read(Protocol):
    """One table, or several as one."""

    @property
    def fields(self) -> dict[str, Any]: ...

    @property
    def columns(self) -> dict[str, list[str]]: ...

    @property
    def notes(self) -> list[Note]: ...

    @property
    def units(self) -> Units: ...

    def row_number(self, index: int) -> int: ...

    def place(self, field: str, index: int, output: int | None = None) -> str: ...


Reader = Callable[[TableRequest], Read]


@dataclass(frozen=True)
class WithCompanion:
    """A table with another beside it, whose fields stand under `name`."""

    main: Read
    name: str
    companion: Read

    def __post_init__(self) -> None:
        refuse_unlike_units([*self.main.units.values(), *self.companion.units.values()])

    @property
    def units(self) -> Units:
        return {**self.companion.units, **self.main.units}

    @property
    def fields(self) -> dict[str, Any]:
        main, other = self.main.fields, dict(self.companion.fields)
        # `*` finds a column that both tables have twice.
        if features := {
            name: each for name, each in other.pop("features", {}).items() if name not in main.get("features", ())
        }:
            other["features"] = features
        return {**main, self.name: other}

    @property
    def columns(self) -> dict[str, list[str]]:
        merged = dict(self.main.columns)
        for field, names in self.companion.columns.items():
            key = field if self.name == "truth" and field not in ("id", "duplicates") else f"{self.name}_{field}"
            merged[key] = [*merged.get(key, ()), *names]
        return merged

    @property
    def notes(self) -> list[Note]:
        return [*self.main.notes, *(Note(code, f"In the {self.name}: {text}") for code, text in self.companion.notes)]

    def row_number(self, index: int) -> int:
        return self.main.row_number(index)

    def place(self, field: str, index: int, output: int | None = None) -> str:
        if field.startswith(f"{self.name}."):
            return f"In the {self.name}: {self.companion.place(field.removeprefix(f'{self.name}.'), index, output)}"
        return self.main.place(field, index, output)


def read_both(asked: TableRequest, read_predictions: Reader, read_truth: Reader) -> WithCompanion:
    choice = {field: list(names) for field, names in asked.choice.items()}
    y_true = {"y_true": choice.pop("y_true")} if "y_true" in choice else {}
    of_both = {
        "revision": list(choice.get("revision", ())),
        "features": [EVERY_COLUMN] * (EVERY_COLUMN in choice.get("features", ())),
    }
    truth_id = asked.layout.truth_id or choice.get("id")
    predictions = _Wants(asked, choice, ("id", *(field for field in asked.needs if field != "y_true")))
    truth = _Wants(asked, y_true | of_both | ({"id": list(truth_id)} if truth_id else {}), ("id", "y_true"))

    def read_second(wants: TableRequest) -> Read:
        return within("truth", read_truth, wants)

    # A refusal says which column a side lacks. That column is then asked of the other side, until nothing moves.
    first = second = None
    while first is None or second is None:
        first = first or predictions.read(read_predictions, truth)
        second = second or truth.read(read_second, predictions)
        first, second = (None if wants.has_changed else read for wants, read in ((predictions, first), (truth, second)))
    return WithCompanion(first, "truth", second)


def without_rules_on(column: str, rules: Sequence[str]) -> list[str]:
    return [rule for rule in rules if folded(parse_rules([rule])[0].column) != folded(column)]


def within(name: str, read: Reader, asked: TableRequest) -> Read:
    """Say which table a refusal is about."""
    try:
        return read(asked)
    except InputError as error:
        error.message = f"In the {name}: {error.message}"
        raise


class _Wants:
    """What is asked of one side."""

    def __init__(self, asked: TableRequest, choice: dict[str, list[str]], needs: Sequence[str]) -> None:
        self._asked, self._choice, self._needs = asked, choice, list(needs)
        self._rules = list(asked.layout.where or ())
        self._lacks: dict[tuple[str, str | None], MissingColumnError] = {}
        self.has_changed = False

    def read(self, read: Reader, other: "_Wants") -> Read | None:
        self.has_changed = False
        layout = Layout(**vars(self._asked.layout) | {"where": self._rules or None})
        try:
            return read(
                replace(self._asked, choice=self._choice, layout=layout, needs=tuple(self._needs), is_side=True)
            )
        except MissingColumnError as error:
            self._give_up(error, other)
            return None

    def _give_up(self, error: MissingColumnError, other: "_Wants") -> None:
        field, column = error.field, error.column
        if field == "id" or (field, column) in self._lacks:
            raise error
        self._lacks[field, column] = error
        if column is None:
            self._look_for_twin(error, other)
        elif (field, column) in other._lacks:
            names = other._lacks[field, column].available_columns or []
            detail = f"{error.message} Nor is it in the other table, whose columns are {listed(names)}."
            raise InputError(error.code, detail, field, None, [*(error.available_columns or ()), *names])
        elif field == "where":
            self._rules = without_rules_on(column, self._rules)
        else:
            self._move(field, column, other)

    def _move(self, field: str, column: str, other: "_Wants") -> None:
        """The columns of one field stay together, unless each is a list of its own."""
        moved = [each for each in self._choice[field] if field not in _SEPARABLE or column_in(field, each) == column]
        self._choice[field] = [name for name in self._choice[field] if name not in moved]
        if field in self._needs:
            self._needs.remove(field)
            other._needs.append(field)
        if field != "revision":
            other._choice[field] = [*other._choice.get(field, ()), *moved]
            other.has_changed = True

    def _look_for_twin(self, error: MissingColumnError, other: "_Wants") -> None:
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
            self._needs.remove(field)
            other._needs.append(field)
            other.has_changed = True
