"""A history has the column names of the scored rows. It needs no column but the truth."""

from dataclasses import replace

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.paths import Arrays
from regscore.core.data.slicing import cuts_in
from regscore.core.errors import InputError
from regscore.core.forecasting.ordering import number_by_series_and_time
from regscore.core.messages import Message, joined, option
from regscore.core.phrases import listed
from regscore.readers.table_set import TableSet
from regscore.readers.table_sources import TableSource
from regscore.readers.tables.entries import has_column
from regscore.readers.tables.names import ColumnNames, folded
from regscore.readers.tables.query import ColumnChoice, TableQuery
from regscore.readers.tables.rules import parse_rule
from regscore.readers.tables.table import Table
from regscore.readers.times.columns import read_times
from regscore.schemas.arrays.cells import Cells
from regscore.schemas.data import HISTORY_FIELDS

_USUAL_TIMES = ("time", "ds", "date", "datetime", "timestamp")
_CONTENTS = {"y_true": "the true values", "series": "the series", "time": "the times"}


def query_for_history(query: TableQuery, scored: TableSet, history: TableSource) -> TableQuery:
    """The query for those of the scored rows' columns and rules that the history has."""
    column_names = scored.column_names
    choice = {role: column_names[role] for role in HISTORY_FIELDS if role in column_names}
    # A cutoff is set against the history's times, even if the scored rows have none.
    if "cutoff" in column_names:
        choice.setdefault("time", ["time"])
    choice |= _columns_to_sum_by(query)
    rules = query.options.where or []
    in_full = query.for_one_of_two(choice, ["y_true"], rules)
    names = ColumnNames(history.header(in_full))
    if not names.available:  # an empty file
        return in_full

    own = {role: found for role, found in choice.items() if has_column(role, found[0], names)}
    own["sum_by"] = [name for name in choice.get("sum_by", ()) if name in names]
    usual_times = [name for name in names.available if folded(name) in _USUAL_TIMES]
    if "time" not in own and len(usual_times) == 1:
        own["time"] = usual_times
    own["y_true"] = _columns_of_truth(choice.get("y_true", []), names)
    _check_names(choice, own, names, scored)
    own_rules = [rule for rule in rules if _rule_applies(parse_rule(rule).column, own, names)]
    return query.for_one_of_two(own, ["y_true"], own_rules)


def _rule_applies(ruled_column: str, own: ColumnChoice, names: ColumnNames) -> bool:
    """Whether a rule on this column applies to the history too.

    A rule on the time does not: it chooses the rows to score, and their history lies before them.
    """
    return ruled_column in names and ruled_column not in ColumnNames(own.get("time", ()))


def _columns_of_truth(of_rows: list[str], names: ColumnNames) -> list[str]:
    """The history's columns of true values, or an empty list.

    They are named as in the scored rows (`of_rows`), or else one column has a usual name.
    """
    if all(has_column("y_true", name, names) for name in of_rows):
        return of_rows
    usual = [names.trimmed[position] for position in names.usual("y_true")]
    return usual if len(usual) == len(of_rows) == 1 else []


def _check_names(
    wanted: ColumnChoice, found: ColumnChoice, names: ColumnNames, scored: TableSet
) -> None:
    """Refuses a history that lacks the true values, or lacks the series where there are several.

    No option names a history's columns, so the way out is to rename them, all at once.
    """
    lacking = [role for role in HISTORY_FIELDS if role in wanted and not found.get(role)]
    if "y_true" not in lacking and not ("series" in lacking and _has_several_series(scored)):
        return
    renamings = [Message("{} for {}", listed(wanted[role]), _CONTENTS[role]) for role in lacking]
    message = Message(
        "Its columns must be named like those of the scored rows: {}. {} "
        "Rename them, and give {} again.",
        joined(", ", renamings),
        names.listing(),
        option("history"),
    )
    raise InputError(ErrorCode.COLUMN_NOT_FOUND, message, "history", None, names.available)


def _has_several_series(scored: TableSet) -> bool:
    for table in (scored.rows, *scored.second_tables.values()):
        if ("series",) in table.arrays:
            return len(table.arrays["series",].keys) > 1
    return False


def _columns_to_sum_by(query: TableQuery) -> dict[str, list[str]]:
    """The columns that `sum_by` names, by role. One that it cuts into periods is the time."""
    choice: dict[str, list[str]] = {}
    for cut in cuts_in(query.choice.get("sum_by")):
        if cut.period:
            choice["time"] = [cut.name]
        elif not cut.has_bins:
            choice.setdefault("sum_by", []).append(cut.name)
    return choice


def without_unfit_times(history: Table, scored: TableSet, time_format: str | None) -> Table:
    """The history without its time column, if that column was only a guess and does not fit.

    A guess is a column that was taken for its usual name, such as `date`.
    """
    if ("time",) not in history.arrays:
        return history
    (own_name,) = history.column_names["time"]
    was_named = folded(own_name) in map(folded, scored.column_names.get("time", ()))
    if was_named or _times_fit(history.arrays, scored, time_format):
        return history
    return replace(
        history,
        arrays={path: array for path, array in history.arrays.items() if path != ("time",)},
        column_names={role: each for role, each in history.column_names.items() if role != "time"},
    )


def _times_fit(history: Arrays, scored: TableSet, time_format: str | None) -> bool:
    """Whether the history's times are written like the scored rows', and no series repeats one."""
    columns: dict[str, Cells] = {}
    for table in (*scored.second_tables.values(), scored.rows):
        columns |= {
            role: table.arrays[role,] for role in ("time", "cutoff") if (role,) in table.arrays
        }
    try:
        past = read_times(columns | {"past": history["time",]}, time_format)["past"]
    except InputError:
        return False
    # With no other times to go by, plain numbers under `time` may be how long something took.
    may_be_durations = not columns and not past.dated
    if may_be_durations or np.isnan(past.values).any():
        return False
    if ("series",) not in history:
        return True  # Times that repeat then show several series, which is refused.
    _, distinct_rows = number_by_series_and_time(history["series",].codes, past.values)
    return len(distinct_rows) == len(past)
