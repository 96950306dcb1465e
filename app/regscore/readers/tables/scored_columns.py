"""Finds the columns of true values and of point predictions, which may have usual names."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.data.slicing import cuts_in
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.readers.tables.entries import EACH_MODEL, named_columns
from regscore.readers.tables.names import ColumnNames
from regscore.readers.tables.query import TableQuery
from regscore.readers.tables.rules import parse_rules
from regscore.readers.tables.selection import SCORED_ROLES
from regscore.schemas.levels import level_and_column
from regscore.schemas.table_options import LONG_OPTIONS

_KEY_ROLES = ("id", "series", "time", "cutoff", "variant", *LONG_OPTIONS)
_LABEL_ROLES = ("groups", "clusters", "strata", "features")


class ScoredColumns(NamedTuple):
    """The positions of the columns of true values and of point predictions."""

    y_true: list[int]
    y_pred: list[int]
    models: dict[str, list[int]]  # A model that gives only quantiles or samples has no position.


def find_scored_columns(names: ColumnNames, query: TableQuery) -> ScoredColumns:
    found = {role: _find_named(names, query, role) for role in ("y_true", "y_pred")}
    models = _find_models(names, query)
    named = set(chain(*found.values(), *models.values()))
    for role in found:
        passed_over = named | _passed_over(names, query, role, named)
        if _goes_by_usual_name(names, query, role, passed_over):
            found[role] = [names.find_usual(role, passed_over)]

    if "models" in query.required and len(models) < 2:
        message = Message(
            "A comparison needs two or more columns of predictions. Name each with {}. {}",
            option("models"),
            names.listing(),
        )
        raise InputError(ErrorCode.TOO_FEW_MODELS, message, "models", None, names.available)
    return ScoredColumns(found["y_true"], found["y_pred"], models)


def has_truth(names: ColumnNames, query: TableQuery) -> bool:
    """Whether a header has the columns that the query names for y_true, or else a usual one."""
    if named := query.choice.get("y_true"):
        return all(name in names for name in named)
    # Beside a truth file, the query does not require y_true, and no column would be looked for.
    return not lacks_usual_name(names, replace(query, required=["y_true"]), "y_true")


def lacks_usual_name(names: ColumnNames, query: TableQuery, role: str) -> bool:
    """Whether a role would be refused, since no column is named for it or has a usual name."""
    of_others = [name for each in SCORED_ROLES for name in query.choice.get(each, ())]
    named = names.positions_of(of_others)
    passed_over = named | _passed_over(names, query, role, named)
    is_sought = _goes_by_usual_name(names, query, role, passed_over)
    return is_sought and not names.usual(role, passed_over)


def _find_named(names: ColumnNames, query: TableQuery, role: str) -> list[int]:
    return [names.find(name, role) for name in query.choice.get(role, ())]


def _find_models(names: ColumnNames, query: TableQuery) -> dict[str, list[int]]:
    needs_no_point = any(EACH_MODEL in column for column in _stand_ins_for_the_point(query))
    models: dict[str, list[int]] = {}
    for name in query.choice.get("models", ()):
        positions = []
        if name in names or not needs_no_point:
            positions = [names.find(name, "models")]
            name = names.trimmed[positions[0]]
        if name in models:
            raise named_twice("models")
        models[name] = positions
    return models


def named_twice(role: str) -> InputError:
    message = Message("{} names one column twice. Name each once.", option(role))
    return InputError(ErrorCode.SAME_COLUMN, message, role)


def _goes_by_usual_name(
    names: ColumnNames, query: TableQuery, role: str, passed_over: set[int]
) -> bool:
    """Whether the role's column is to be found by a usual name, since the caller named none.

    Where other columns can stand in for y_pred, it is sought only if such a name is there.
    """
    if role not in query.required or query.choice.get(role):
        return False
    if role == "y_pred" and _stand_ins_for_the_point(query):
        return bool(names.usual(role, passed_over))
    return True


def _stand_ins_for_the_point(query: TableQuery) -> list[str]:
    """The columns that make y_pred needless: a median, samples, or bounds that serve alone."""
    quantiles = map(level_and_column, query.choice.get("quantiles", ()))
    samples = list(query.choice.get("samples", ()))
    if query.reads_point:
        return samples + [column for level, column in quantiles if level == "0.5"]
    return [*samples, *(column for _, column in quantiles), *query.choice.get("y_lower", ())]


def _passed_over(names: ColumnNames, query: TableQuery, role: str, named: set[int]) -> set[int]:
    """The columns that are not taken for their usual name, since they have another role.

    A key is never scored. A column of labels is scored only if no other has a usual name, since
    ratings may be both the truth and the groups.
    """
    in_query = named_columns(query)
    keys = names.positions_of(name for each, name in in_query if each in _KEY_ROLES)
    label_names = [name for each, name in in_query if each in _LABEL_ROLES]
    slicings = [*query.choice.get("by", ()), *query.choice.get("sum_by", ())]
    label_names += [cut.name for cut in cuts_in(slicings) if not cut.has_bins]
    # A rule on a word, such as split=test, shows a column of labels. One such as y>0 does not.
    label_names += [rule.column for rule in parse_rules(query.options) if rule.value[:1].isalpha()]
    labels = names.positions_of(label_names)
    if labels.issuperset(names.usual(role, named | keys)):
        return keys
    return keys | labels
