"""Which columns of a table are read, and as what. Columns are known by their positions."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from regscore.core.data.paths import FieldPath, role_of
from regscore.readers.tables.rules import Rule
from regscore.schemas.roles import kind_of
from regscore.schemas.table_options import LONG_OPTIONS

SCORED_ROLES = ("y_true", "y_pred", "models")
HUB_KINDS = "output_type"  # the column that says whether a row is a quantile, a draw or neither


@dataclass(frozen=True)
class Selection:
    names: Sequence[str]  # of all the file's columns
    paths: dict[FieldPath, list[int]]  # the columns behind each array of the request
    watched: Sequence[int] = ()  # columns that are read only to warn of a mistake
    rules: Sequence[tuple[int, Rule]] = ()  # of `where`, each with its column
    optional: frozenset[int] = frozenset()  # those of `features=*`, skipped if of an unfit type
    row_noun: str = "row"  # what a message calls a row, such as "line"
    marks: Mapping[int, str | None] = dataclasses.field(default_factory=dict)  # decimal marks

    @cached_property
    def roles(self) -> dict[str, list[int]]:
        """The columns of each role."""
        by_role: dict[str, list[int]] = {}
        for path, positions in self.paths.items():
            by_role.setdefault(role_of(path), []).extend(positions)
        return by_role

    @cached_property
    def numbers(self) -> dict[int, str]:
        """The columns to read as numbers, each with the first role that it fills."""
        return self._first_roles(path for path in self.paths if not kind_of(path).holds_labels)

    @cached_property
    def labels(self) -> dict[int, str]:
        """The columns whose cells are kept as they are written, each with its first role."""
        return self._first_roles(path for path in self.paths if kind_of(path).holds_labels)

    @cached_property
    def texts(self) -> dict[int, str]:
        """The columns whose spelling matters, each with its role: labels, and those of rules."""
        return {position: rule.field for position, rule in self.rules} | self.labels

    @cached_property
    def scored(self) -> list[int]:
        """The columns of true values and of point predictions."""
        return list(self._first_roles(path for path in self.paths if role_of(path) in SCORED_ROLES))

    @cached_property
    def positions(self) -> list[int]:
        """All the columns that are read."""
        return sorted({*self.numbers, *self.texts, *self.watched})

    @cached_property
    def values_per_row(self) -> int:
        return sum(map(len, self.paths.values()))

    def names_by_role(self) -> dict[str, list[str]]:
        names = {role: [self.names[at] for at in found] for role, found in self.roles.items()}
        if "by" in names:  # Two slicings may cut one column in two ways.
            names["by"] = list(dict.fromkeys(names["by"]))
        for role in LONG_OPTIONS:
            if role in names:  # The caller did not name a hub's other columns.
                names[role] = names[role][:1]
        return names

    def _first_roles(self, paths: Iterable[FieldPath]) -> dict[int, str]:
        roles: dict[int, str] = {}
        for path in paths:
            for position in self.paths[path]:
                roles.setdefault(position, role_of(path))
        return roles
