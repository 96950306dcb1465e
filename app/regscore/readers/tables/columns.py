"""Which columns fill which roles. Columns are found by name, never by position."""

from collections.abc import Iterator, Sequence

from regscore.core.codes import ErrorCode
from regscore.core.data.paths import FieldPath, role_of
from regscore.core.data.slicing import SLICING_OPTIONS, parse_slicing
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording, option
from regscore.core.phrases import counted, quoted
from regscore.readers.tables.absent_columns import what_else_is_lacking
from regscore.readers.tables.entries import (
    EACH_MODEL,
    EVERY_COLUMN,
    column_in,
    is_template,
    list_and_column,
    needs_no_column,
)
from regscore.readers.tables.long_format_signs import is_named_like_levels
from regscore.readers.tables.names import ColumnNames, MissingColumnError, as_word
from regscore.readers.tables.query import TableQuery
from regscore.readers.tables.rules import parse_rules
from regscore.readers.tables.scored_columns import find_scored_columns, named_twice
from regscore.readers.tables.selection import HUB_KINDS, SCORED_ROLES, Selection
from regscore.schemas.levels import level_and_column
from regscore.schemas.requests import MODEL_FIELDS
from regscore.schemas.roles import ROLE_KINDS
from regscore.schemas.table_options import LONG_OPTIONS

_MOST_WATCHED = 3  # columns that are read only to see whether the table is a long one
_ROLES_THAT_TELL_ROWS_APART = ("groups", "by", "variant", "series", "clusters", "strata")
_USUAL_CUTOFFS = ("cutoff", "reference_date", "origin_date")

# The positions of the columns behind each array.
_Paths = dict[FieldPath, list[int]]


def select_columns(header: Sequence[str], query: TableQuery, advice: Wording = "") -> Selection:
    """Match the query to a header. `advice` ends the refusal of a column that is not there."""
    names = ColumnNames(header, advice)
    try:
        return _select(names, query)
    except MissingColumnError as error:
        error.message += what_else_is_lacking(names, query, error)
        raise


def _select(names: ColumnNames, query: TableQuery) -> Selection:
    scored = find_scored_columns(names, query)
    paths: _Paths = {("y_true",): scored.y_true, ("y_pred",): scored.y_pred}
    paths |= {("models", name, "y_pred"): positions for name, positions in scored.models.items()}
    if "id" in query.required and not query.choice.get("id"):
        paths["id",] = [names.find_usual("id")]
    model_names = list(scored.models) or [names.trimmed[at] for at in scored.y_pred]
    for role in query.choice:
        if role not in SCORED_ROLES:
            paths |= _paths_of_role(role, names, query, model_names)
    paths |= _columns_of_a_hub(names, paths)

    rules = [(names.find(rule.column, rule.field), rule) for rule in parse_rules(query.options)]
    other_features = []
    if EVERY_COLUMN in query.choice.get("features", ()):
        other_features = _without_a_role(names, paths, ruled={position for position, _ in rules})
        paths |= {("features", names.trimmed[position]): [position] for position in other_features}

    has_points = bool(scored.y_pred) or "models" in query.choice
    selection = Selection(
        names=names.trimmed,
        paths=_as_in_json(paths, list(scored.models)),
        watched=_like_levels(names, paths) if has_points and not query.is_long else [],
        rules=rules,
        optional=frozenset(other_features),
    )
    _check_fit(selection)
    _check_cutoff_is_named(names, query, selection)
    return selection


def _paths_of_role(
    role: str, names: ColumnNames, query: TableQuery, model_names: Sequence[str]
) -> _Paths:
    paths: _Paths = {}
    for path, position in _find_entries(role, names, query, model_names):
        if role == "groups" and path in paths:
            raise named_twice(role)
        if role in MODEL_FIELDS:  # Such a role has a column for each output.
            paths.setdefault(path, []).append(position)
        else:
            paths[path] = [position]
    return paths


def _find_entries(
    role: str, names: ColumnNames, query: TableQuery, model_names: Sequence[str]
) -> Iterator[tuple[FieldPath, int]]:
    """The path of the array, and the position of the column, for each entry of a role.

    If any entry is a template such as {model}-lo, every entry is looked up once for each model.
    """
    entries = query.choice[role]
    is_for_each_model = any(is_template(role, entry) for entry in entries)
    for entry in entries:
        if needs_no_column(role, entry, names):
            continue
        column = column_in(role, entry, names)
        if not is_for_each_model:
            yield _path_of(role, entry, names, query), names.find(column, role)
            continue
        for model in model_names:
            owner = ("models", model) if "models" in query.required else ()
            position = names.find(column.replace(EACH_MODEL, model), role)
            yield (*owner, *_path_of(role, entry, names, query)), position


def _path_of(role: str, entry: str, names: ColumnNames, query: TableQuery) -> FieldPath:
    if role in SLICING_OPTIONS:
        return parse_slicing(entry, role)[0].path
    if role == "quantiles":
        return (role, level_and_column(entry)[0])
    if role == "groups" and (named_list := list_and_column(entry, names)):
        return (role, named_list[0])
    is_part_of_a_key = role == "id" and len(query.choice[role]) > 1
    if ROLE_KINDS[role].is_named or is_part_of_a_key:
        return (role, names.trimmed[names.find(entry, role)])  # as the file spells it
    return (role,)


def _without_a_role(names: ColumnNames, paths: _Paths, ruled: set[int]) -> list[int]:
    """The columns that `features=*` takes. One that only `by` names is among them.

    `ruled` are the columns that rules look at, which are not taken.
    """
    taken = ruled.union(*(positions for path, positions in paths.items() if path[0] != "by"))
    return [position for position in names.with_unique_names() if position not in taken]


def _columns_of_a_hub(names: ColumnNames, paths: _Paths) -> _Paths:
    """The two columns of a forecast hub's file that are read unasked, if this is such a file.

    `output_type` says whether a row is a quantile or a draw, and `target` what it forecasts.
    """
    role = _role_of_a_hubs_ids(names, paths)
    if role is None:
        return {}
    of_hub: _Paths = {}
    if HUB_KINDS in names:
        of_hub[role, HUB_KINDS] = [names.find(HUB_KINDS, role)]
    if "target" in names:
        target = names.find("target", role)
        if not any(target in positions for positions in paths.values()):
            of_hub[role, "target"] = [target]
    return of_hub


def _role_of_a_hubs_ids(names: ColumnNames, paths: _Paths) -> str | None:
    """The role that names `output_type_id`, which is a hub's column of levels or draws.

    None if no role does, and the file is then not a hub's.
    """
    for role in LONG_OPTIONS:
        positions = paths.get((role,))
        if positions and as_word(names.trimmed[positions[0]]) == f"{HUB_KINDS}_id":
            return role
    return None


def _like_levels(names: ColumnNames, paths: _Paths) -> list[int]:
    """Columns whose names suggest the levels or draws of a long table.

    One that already tells rows apart, as `groups` does, is no sign of a mistake.
    """
    known = {
        positions[0] for path, positions in paths.items() if path[0] in _ROLES_THAT_TELL_ROWS_APART
    }
    found = [at for at in names.with_unique_names() if is_named_like_levels(names.trimmed[at])]
    return [at for at in found if at not in known][:_MOST_WATCHED]


def _as_in_json(paths: _Paths, model_names: Sequence[str]) -> _Paths:
    """The paths as a JSON request has them.

    Each model's columns stand together. Models with nothing but a point are plain numbers.
    """
    filled = {path: positions for path, positions in paths.items() if positions}
    of_models = [path for path in filled if path[0] == "models"]  # ("models", name, field, …)
    if all(path[2] == "y_pred" for path in of_models):
        without_field = {path: path[:2] for path in of_models}
        return {without_field.get(path, path): positions for path, positions in filled.items()}
    of_models.sort(key=lambda path: model_names.index(path[1]))
    others = [path for path in filled if path[0] != "models"]
    return {path: filled[path] for path in (*others, *of_models)}


def _check_fit(selection: Selection) -> None:
    """Refuses predictions that share a column with the truth, or have another number of outputs."""
    truth = selection.roles.get("y_true")
    if truth is None:
        return
    for role in (*MODEL_FIELDS, "models"):
        if shared := set(truth).intersection(selection.roles.get(role, ())):
            raise _scores_itself(selection.names[min(shared)], role)
    if "models" in selection.roles and len(truth) > 1:
        message = Message(
            "Each of {} is one column, so {} must be one column too.",
            option("models"),
            option("y_true"),
        )
        raise InputError(ErrorCode.SHAPE_MISMATCH, message, "y_true")
    for path, positions in selection.paths.items():
        role = role_of(path)
        if role in MODEL_FIELDS and role != "samples" and len(positions) != len(truth):
            raise _unlike_outputs(role, len(positions), len(truth))


def _check_cutoff_is_named(names: ColumnNames, query: TableQuery, selection: Selection) -> None:
    """Without its cutoffs, a backtest would pass for one long forecast."""
    counts_horizons = any(needs_no_column("by", cut, names) for cut in query.choice.get("by", ()))
    if not counts_horizons or query.choice.get("cutoff"):
        return
    # The forecasts are told apart already if the column is the series, or a rule keeps one value.
    known = {at for at, rule in selection.rules if rule.sign == "="}
    known.update(selection.roles.get("series", ()))
    for at, column in enumerate(names.trimmed):
        if as_word(column) in _USUAL_CUTOFFS and at not in known:
            message = Message(
                "horizon counts the steps of each forecast, and column {} seems to tell forecasts "
                "apart. Use {}, or rename the column if it does not.",
                quoted(column),
                option("cutoff", column),
            )
            raise InputError(ErrorCode.MISSING_FIELD, message, "cutoff")


def _scores_itself(column: str, role: str) -> InputError:
    message = Message(
        "Column {} is named for both {} and {}, which would score as perfect. Name another.",
        quoted(column),
        option("y_true"),
        option(role),
    )
    return InputError(ErrorCode.SAME_COLUMN, message, role)


def _unlike_outputs(role: str, n_own: int, n_of_truth: int) -> InputError:
    way_out = Message("to compare predictions of one output, name them with {}", option("models"))
    if role != "y_pred":
        way_out = Message(
            "for the columns of several {}, name one with {} in place of the model's name",
            option("models"),
            EACH_MODEL,
        )
    message = Message(
        "{} has {} and {} has {:,}. Name one of each for every output; {}.",
        option("y_true"),
        counted(n_of_truth, "column"),
        option(role),
        n_own,
        way_out,
    )
    return InputError(ErrorCode.SHAPE_MISMATCH, message, role)
