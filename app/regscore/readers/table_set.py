"""The tables of one request: its rows, and the truth and the history that may come beside them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import chain

from regscore.core.doubts import note_opening_with
from regscore.core.messages import Message, Note
from regscore.readers.tables.column_units import refuse_unlike_units
from regscore.readers.tables.table import Table


@dataclass(frozen=True)
class TableSet:
    """The tables that were read. It also serves as the `Places` of them all.

    A field of a second table is written after that table's name, as in truth.y_true.
    """

    rows: Table
    second_tables: Mapping[str, Table] = field(default_factory=dict)

    def with_second_table(self, name: str, table: Table) -> "TableSet":
        """The set with one more table. Refuses it if its units differ from those of the others."""
        all_tables = (self.rows, *self.second_tables.values(), table)
        refuse_unlike_units(chain.from_iterable(each.units.values() for each in all_tables))
        # `features=*` finds a column twice where both tables have it. That of the rows stays.
        own_features = {path for path in self.rows.arrays if path[0] == "features"}
        arrays = {path: array for path, array in table.arrays.items() if path not in own_features}
        return TableSet(self.rows, {**self.second_tables, name: replace(table, arrays=arrays)})

    @property
    def notes(self) -> list[Note]:
        notes = list(self.rows.notes)
        for name, table in self.second_tables.items():
            notes += [note_opening_with(f"In the {name}", note) for note in table.notes]
        return notes

    @property
    def column_names(self) -> dict[str, list[str]]:
        """The columns that were read, by role, as a reply's `columns` gives them.

        The join brings the truth's columns into the rows, so they keep their plain roles. Its keys
        and the history's columns have their table's name in front, as in truth_id.
        """
        names = dict(self.rows.column_names)
        for table_name, table in self.second_tables.items():
            for role, columns in table.column_names.items():
                fills_the_rows = table_name == "truth" and role not in ("id", "duplicates")
                key = role if fills_the_rows else f"{table_name}_{role}"
                names[key] = [*names.get(key, ()), *columns]
        return names

    def row_number(self, index: int) -> int:
        return self.rows.places.row_number(index)

    def cell(self, field: str, index: int, output: int | None = None) -> Message:
        name, _, own_field = field.partition(".")
        if name not in self.second_tables:
            return self.rows.places.cell(field, index, output)
        cell = self.second_tables[name].places.cell(own_field, index, output)
        return Message("In the {}: {}", name, cell)
