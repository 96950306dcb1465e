"""What is asked of one table: which columns, which rows, and how it is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from regscore.schemas.table_options import LONG_OPTIONS, TableOptions

# The columns that a caller names, by role.
ColumnChoice = Mapping[str, Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class TableQuery:
    options: TableOptions
    choice: ColumnChoice
    # The roles that must be filled. One that the choice lacks is found by its usual names.
    required: Sequence[str] = ("y_true", "y_pred")
    reads_point: bool = True  # whether any metric reads a point prediction
    time_format: str | None = None  # for rules that compare times
    # Whether the options serve a second table too, so that some may be meant only for that one.
    shares_options: bool = False

    @property
    def is_long(self) -> bool:
        """Whether the table has a row for each quantile or draw."""
        return any(name in self.choice for name in LONG_OPTIONS)

    def without_truth(self) -> "TableQuery":
        choice = {role: entries for role, entries in self.choice.items() if role != "y_true"}
        required = [role for role in self.required if role != "y_true"]
        return replace(self, choice=choice, required=required)

    def for_one_of_two(
        self,
        choice: ColumnChoice,
        required: Sequence[str],
        where: Sequence[str] = (),
        truth_where: Sequence[str] = (),
    ) -> "TableQuery":
        """What is asked of one of two tables, with the rules that apply to it."""
        options = self.options.changed(where=where or None, truth_where=truth_where or None)
        return replace(self, options=options, choice=choice, required=required, shares_options=True)
