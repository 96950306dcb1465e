"""Which columns of a table are read, and as what."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from regscore.core.data.columns import FieldPath, field_of
from regscore.readers.tables.names import parameter_of
from regscore.readers.tables.where import Rule
from regscore.schemas.fields import DATA_FIELDS

SCORED_FIELDS = ("y_true", "y_pred", "models")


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
