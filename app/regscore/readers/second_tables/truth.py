"""Shares a query out between the predictions and their truth, by the headers of the two tables.

A column is taken from the table that has it. Where both do, y_true is the truth's, and any other
is the predictions'.
"""

from dataclasses import dataclass, field

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError, refusals_opening_with
from regscore.core.messages import Message, option
from regscore.core.phrases import listed, quoted, suggestion
from regscore.readers.table_sources import TableSource
from regscore.readers.tables.entries import (
    EVERY_COLUMN,
    column_in,
    has_column,
    has_template,
)
from regscore.readers.tables.names import ColumnNames, MissingColumnError, folded, has_usual_name
from regscore.readers.tables.query import ColumnChoice, TableQuery
from regscore.readers.tables.rules import parse_rule
from regscore.readers.tables.scored_columns import lacks_usual_name
from regscore.schemas.roles import PREDICTION_ROLES

# Each entry of these roles may come from either table. Those of any other role stay together.
_SEPARABLE = ("groups", "features", "by", "sum_by")


@dataclass
class _Share:
    """What is asked of one of the two tables."""

    choice: dict[str, list[str]]
    required: list[str]
    where: list[str]
    truth_where: list[str]
    names: ColumnNames = field(default_factory=lambda: ColumnNames([]))

    def query(self, whole: TableQuery) -> TableQuery:
        return whole.for_one_of_two(self.choice, self.required, self.where, self.truth_where)

    def has(self, role: str, entry: str) -> bool:
        """An empty file is taken to have every column."""
        return not self.names.available or has_column(role, entry, self.names)

    @property
    def has_a_use(self) -> bool:
        """Whether the table has a use even if it gives no true values.

        It has if other columns or rules are asked of it. It has too if it holds only ids, which
        then choose the rows.
        """
        is_asked = bool(self.choice.keys() - {"id"} or self.where or self.truth_where)
        return is_asked or not _columns_without_role(self)

    def with_usual_name(self, role: str) -> list[str]:
        return [self.names.trimmed[position] for position in self.names.usual(role)]

    def lacks_usual_name(self, role: str, whole: TableQuery) -> bool:
        return bool(self.names.available) and lacks_usual_name(self.names, self.query(whole), role)


def share_out(
    query: TableQuery, of_predictions: TableSource, of_truth: TableSource
) -> tuple[TableQuery, TableQuery]:
    """The query for the predictions, and the query for the truth."""
    predictions, truth = _first_shares(query)
    predictions.names = ColumnNames(of_predictions.header(predictions.query(query)))
    moved = _move_absent_columns(predictions, truth)
    with refusals_opening_with("In the truth"):
        truth.names = ColumnNames(of_truth.header(truth.query(query)))
        _refuse_if_absent(moved, truth, predictions)
    _check_ids(predictions, truth)
    _move_y_true_if_truth_lacks_it(predictions, truth)
    _drop_duplicates_column_where_absent(predictions, truth)
    _drop_rules_where_column_is_absent(predictions, truth)
    _settle_unnamed_columns(predictions, truth, query)
    return predictions.query(query), truth.query(query)


def _first_shares(query: TableQuery) -> tuple[_Share, _Share]:
    """The shares of the predictions and of the truth, if each column is in its usual table."""
    choice = {role: list(entries) for role, entries in query.choice.items()}
    of_truth = {"y_true": choice.pop("y_true", []), "duplicates": choice.get("duplicates", [])}
    if EVERY_COLUMN in choice.get("features", ()):
        of_truth["features"] = [EVERY_COLUMN]
    of_truth["id"] = list(query.options.truth_id or choice.get("id", []))

    where = list(query.options.where or ())
    truth_where = list(query.options.truth_where or ())
    # In the truth, a rule of `truth_where` replaces the rules of `where` on the same column.
    ruled = {_column_of(rule, "truth_where") for rule in truth_where}
    required = [role for role in query.required if role != "y_true"]
    predictions = _Share(choice, ["id", *required], where, truth_where=[])
    truth = _Share(
        choice={role: list(entries) for role, entries in of_truth.items() if entries},
        required=["id", "y_true"],
        where=[rule for rule in where if _column_of(rule) not in ruled],
        truth_where=truth_where,
    )
    return predictions, truth


def _column_of(rule: str, option_name: str = "where") -> str:
    return folded(parse_rule(rule, option_name).column)


def _move_absent_columns(predictions: _Share, truth: _Share) -> dict[str, list[str]]:
    """Asks the truth for the entries that the predictions lack. Returns those entries, by role."""
    staying = ["id", "duplicates"]
    if has_template(predictions.choice):
        # Beside a template such as y_lower={model}-lo, models=a need not name a column. So its
        # absence is no reason to look in the truth.
        staying += PREDICTION_ROLES
    moved = {}
    for role, entries in predictions.choice.items():
        absent = [entry for entry in entries if not predictions.has(role, entry)]
        if absent and role not in staying:
            moved[role] = absent if role in _SEPARABLE else entries
    for role, entries in moved.items():
        _move(role, entries, predictions, truth)
    return moved


def _move_y_true_if_truth_lacks_it(predictions: _Share, truth: _Share) -> None:
    """The columns named as y_true may stand beside the predictions. If in neither, it refuses."""
    if "y_true" in truth.choice and _lacks_any("y_true", truth):
        _move("y_true", truth.choice["y_true"], giver=truth, taker=predictions)
        moved = {"y_true": predictions.choice["y_true"]}
        _refuse_if_absent(moved, taker=predictions, giver=truth)


def _lacks_any(role: str, share: _Share) -> bool:
    return not all(share.has(role, entry) for entry in share.choice[role])


def _move(role: str, entries: list[str], giver: _Share, taker: _Share) -> None:
    """Asks `taker` for these entries instead of `giver`.

    If `giver` was required to fill the role, `taker` now is.
    """
    if entries:
        taker.choice[role] = [*taker.choice.get(role, ()), *entries]
    if rest := [entry for entry in giver.choice.pop(role, ()) if entry not in entries]:
        giver.choice[role] = rest
    if role in giver.required:
        giver.required.remove(role)
        taker.required.append(role)


def _refuse_if_absent(moved: ColumnChoice, taker: _Share, giver: _Share) -> None:
    for role, entries in moved.items():
        for entry in entries:
            if not taker.has(role, entry) and not giver.has(role, entry):
                raise _in_neither(column_in(role, entry, taker.names), role, taker, giver)


def _check_ids(predictions: _Share, truth: _Share) -> None:
    """Refuses a truth that lacks the id's column. The remedy is `truth_id`, not another `id`."""
    own_ids = predictions.choice.get("id", ["id"])
    if not all(predictions.has("id", entry) for entry in own_ids):
        return  # That is refused when the predictions are read.
    for entry in truth.choice.get("id", ["id"]):
        if truth.has("id", entry):
            continue
        message = Message(
            "In the truth: There is no column {}.{} Name the truth's own column of ids with {}. {}",
            quoted(entry),
            suggestion(entry, truth.names.available),
            option("truth_id"),
            truth.names.listing(),
        )
        raise MissingColumnError(message, "truth_id", entry, truth.names.available)


def _in_neither(column: str, role: str, share: _Share, other: _Share) -> InputError:
    refusal = share.names.absent(column, role)
    message = Message(
        "{} Nor is it in the other table, whose columns are {}.",
        refusal.message,
        listed(other.names.available),
    )
    available = [*share.names.available, *other.names.available]
    return InputError(ErrorCode.COLUMN_NOT_FOUND, message, role, None, available)


def _drop_duplicates_column_where_absent(predictions: _Share, truth: _Share) -> None:
    """The column of `duplicates=latest:COLUMN` may be in either table, or in both."""
    for column in predictions.choice.get("duplicates", ()):
        lacking = [share for share in (predictions, truth) if not share.has("duplicates", column)]
        if len(lacking) == 2:
            raise _in_neither(column, "duplicates", predictions, truth)
        for share in lacking:
            del share.choice["duplicates"]


def _drop_rules_where_column_is_absent(predictions: _Share, truth: _Share) -> None:
    """A rule of `where` applies to each table that has its column."""
    for rule in list(truth.where):
        column = parse_rule(rule).column
        lacking = [share for share in (predictions, truth) if not share.has("where", column)]
        if len(lacking) == 2:
            raise _in_neither(column, "where", predictions, truth)
        for share in lacking:
            share.where.remove(rule)


def _settle_unnamed_columns(predictions: _Share, truth: _Share, query: TableQuery) -> None:
    """Finds y_true and y_pred where the caller has not named them, and no usual name does.

    The two tables may then use one name for both, as a Kaggle submission and its solution do.
    """
    lacks_y_true = truth.lacks_usual_name("y_true", query)
    lacks_y_pred = predictions.lacks_usual_name("y_pred", query)
    if lacks_y_true and lacks_y_pred:
        _name_y_true_after_only_spare_column(predictions, truth)
    if lacks_y_pred:
        _name_y_pred_after_y_true(predictions, truth)
    elif lacks_y_true:
        _borrow_names("y_true", truth, predictions.choice.get("y_pred"))
        _seek_y_true_beside_predictions(predictions, truth)


def _name_y_true_after_only_spare_column(predictions: _Share, truth: _Share) -> None:
    """If the predictions have one column with no role, y_true is the truth's column of that name.

    Among several such columns, one that both tables have could be a label, such as a region.
    """
    spare = _columns_without_role(predictions)
    if len(spare) == 1:
        _borrow_names("y_true", truth, spare)


def _name_y_pred_after_y_true(predictions: _Share, truth: _Share) -> None:
    """Takes for y_pred the columns that are named like y_true, if no others lack a role.

    Beside other spare columns, the one with the truth's name could be a copy of the truth.
    """
    targets = truth.choice.get("y_true") or truth.with_usual_name("y_true")
    if len(targets) == len(_columns_without_role(predictions)):
        _borrow_names("y_pred", predictions, targets)


def _seek_y_true_beside_predictions(predictions: _Share, truth: _Share) -> None:
    """Takes the true values from the predictions' table, if it alone has a usual name for them.

    A truth with no other use was sent for its true values, so it is refused for lacking them.
    """
    if "y_true" not in truth.choice and predictions.names.usual("y_true") and truth.has_a_use:
        # No column is named, so only the duty to have one moves.
        _move("y_true", [], truth, predictions)


def _columns_without_role(share: _Share) -> list[str]:
    """The spare columns: all but `id` and those that the share names."""
    named = ["id"]
    for role, entries in share.choice.items():
        named += [column_in(role, entry, share.names) for entry in entries]
    with_role = ColumnNames(named)
    return [name for name in share.names.available if name not in with_role]


def _borrow_names(role: str, share: _Share, names: list[str] | None) -> None:
    """Gives the role the columns with those names, if the table has them all."""
    if not names or not all(name in share.names for name in names):
        return
    # A truth's column that is called forecast holds another model's predictions.
    if role == "y_pred" or not has_usual_name(names, "y_pred"):
        share.choice[role] = list(names)
