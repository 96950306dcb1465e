"""Which columns hold which fields. Columns are found by name, never by position."""

import re
from collections.abc import Iterator, Sequence

from regscore.core.codes import ErrorCode
from regscore.core.data.columns import FieldPath, field_of
from regscore.core.data.slicing import HORIZON, parse_slicing
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.core.phrases import counted, quoted
from regscore.readers.tables.long_format import TELLING_NAME
from regscore.readers.tables.names import ColumnNames, as_word, folded, has_usual_name
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import SCORED_FIELDS, Selection, parse_rules
from regscore.schemas.fields import DATA_FIELDS, LONG_OPTIONS, MODEL_FIELDS
from regscore.schemas.kinds import level_and_column
from regscore.schemas.replies import TableOutline

EVERY_COLUMN = "*"

_MODEL = "{model}"
_NAMED_LIST = re.compile(r"([^=\[]+)=(.+)", re.DOTALL)  # as in region=regions[*]
_ITS_NAME = "the name of the column, as the file spells it"
_MOST_WATCHED = 3
_KEY_FIELDS = ("id", "series", "time", "cutoff", "variant", *LONG_OPTIONS)


def select_columns(header: Sequence[str], job: ReadJob, advice: str = "") -> Selection:
    """Match the caller's choice to a header. `advice` ends the refusal of a column that is not there."""
    names = ColumnNames(header, advice)
    paths, models = _scored_paths(names, job)
    for field in job.needs:
        if field not in SCORED_FIELDS and not job.choice.get(field):
            paths[field,] = [names.find_usual(field, set())]
    for field in [field for field in job.choice if field not in SCORED_FIELDS]:
        for path, name in _paths_of(field, job, models, names):
            position = names.find(name, field)
            if path[-1] is _ITS_NAME:
                path = (*path[:-1], names.trimmed[position])
            if path in paths and field == "groups":
                raise InputError(
                    ErrorCode.SAME_COLUMN, f"{option(field)} names one column twice. Name each once.", field
                )
            # Only predictions have a column for each output.
            paths[path] = [*paths.get(path, ()), position] if field in MODEL_FIELDS else [position]

    rules = [(names.find(rule.column, rule.field), rule) for rule in parse_rules(job.layout)]
    taken = {at for path, positions in paths.items() if not path[0].startswith("by_") for at in positions}
    rest = names.others(taken | {at for at, _ in rules}) if EVERY_COLUMN in job.choice.get("features", ()) else []
    paths |= {("features", names.trimmed[at]): [at] for at in rest}
    telling = [at for at in names.others(set()) if TELLING_NAME.fullmatch(as_word(names.trimmed[at]))]
    has_points = ("y_pred",) in paths or "models" in job.choice
    watched = telling[:_MOST_WATCHED] if has_points and job.choice.keys().isdisjoint(LONG_OPTIONS) else []
    selection = Selection(names.trimmed, _with_whole_models(paths), watched, rules, frozenset(rest))
    _check_fit(selection)
    return selection


def _scored_paths(names: ColumnNames, job: ReadJob) -> tuple[dict[FieldPath, list[int]], list[str]]:
    """The true values and the point predictions, and the names of the models."""
    stand_ins = _stand_ins_for_the_point(job)
    found = {field: [names.find(name, field) for name in job.choice.get(field, ())] for field in ("y_true", "y_pred")}
    paths: dict[FieldPath, list[int]] = {}
    models: list[str] = []
    for model in job.choice.get("models", ()):
        if model in names or not any(_MODEL in column for column in stand_ins):
            position = names.find(model, "models")
            model = names.trimmed[position]
            paths["models", model, "y_pred"] = [position]
        if model in models:
            raise InputError(
                ErrorCode.SAME_COLUMN, f"{option('models')} names one column twice. Name each once.", "models"
            )
        models.append(model)

    taken = {position for positions in (*found.values(), *paths.values()) for position in positions}
    keys, labels = _columns_with_roles(names, job)
    taken |= keys
    for field, positions in found.items():
        is_needed = field in job.needs and (field == "y_true" or not stand_ins or names.usual(field, taken))
        if is_needed and not positions:
            has_other = not labels.issuperset(names.usual(field, taken))
            found[field] = [names.find_usual(field, taken | labels if has_other else taken)]
    if "models" in job.needs and len(models) < 2:
        way_out = f"Name each with {option('models')}. {names.listing()}"
        detail = f"A comparison needs two or more columns of predictions. {way_out}"
        raise InputError(ErrorCode.TOO_FEW_MODELS, detail, "models", None, names.available)
    own: dict[FieldPath, list[int]] = {(field,): positions for field, positions in found.items() if positions}
    # Each model has a path from the start, so that the models keep their order.
    own |= {("models", model, "y_pred"): paths.get(("models", model, "y_pred"), []) for model in models}
    return own, models or [names.trimmed[position] for position in found["y_pred"]]


def _stand_ins_for_the_point(job: ReadJob) -> list[str]:
    """The columns that make y_pred needless: a median or samples, or any bound if no metric reads a point."""
    quantiles = [level_and_column(entry) for entry in job.choice.get("quantiles", ())]
    columns = [column for level, column in quantiles if level == "0.5" or not job.reads_point]
    return [*columns, *job.choice.get("samples", ()), *(() if job.reads_point else job.choice.get("y_lower", ()))]


def _columns_with_roles(names: ColumnNames, job: ReadJob) -> tuple[set[int], set[int]]:
    """Keys are never scored unless they are named for it. Labels are if no other column is: ratings may be groups."""
    named = named_columns(job)
    keys = [name for field, name in named if field in _KEY_FIELDS]
    labels = [name for field, name in named if field in ("groups", "clusters", "strata", "features")]
    labels += [cut.name for entry in job.choice.get("by", ()) for cut in parse_slicing(entry) if not cut.has_bins]
    labels += [rule.column for rule in parse_rules(job.layout) if rule.value[:1].isalpha()]
    return names.positions_of(keys), names.positions_of(labels)


def _paths_of(field: str, job: ReadJob, models: list[str], names: ColumnNames) -> Iterator[tuple[FieldPath, str]]:
    """The path that each column of a field goes to, and the name that it is sought by."""
    entries = job.choice[field]
    for entry in entries:
        name = column_in(field, entry)
        path: FieldPath = (field,)
        if field == "by":
            (cut,) = parse_slicing(entry)
            if name != HORIZON or name in names:
                yield ("by_numbers" if cut.has_bins else "by_times" if cut.period else "by_labels", name), name
            continue
        if field == "groups" and entry not in names and (named := _NAMED_LIST.fullmatch(entry)):
            path, name = (field, named[1].strip()), named[2]
        elif field == "quantiles":
            path = (field, level_and_column(entry)[0])
        elif DATA_FIELDS[field].is_named or (field == "id" and entries[1:]):
            path = (field, _ITS_NAME)
        if field in MODEL_FIELDS and any(_MODEL in each for each in entries):
            for model in models:
                yield ("models", model, *path) if "models" in job.needs else path, name.replace(_MODEL, model)
        elif (field, name) != ("features", EVERY_COLUMN):
            yield path, name


def _with_whole_models(paths: dict[FieldPath, list[int]]) -> dict[FieldPath, list[int]]:
    """Each model's columns together. Models with nothing but a point are plain numbers, as in JSON."""
    of_models = [path for path in paths if path[0] == "models"]
    if all(path[2] == "y_pred" for path in of_models):
        return {path[:2] if path in of_models else path: positions for path, positions in paths.items()}
    first_path = {path[1]: place for place, path in reversed(list(enumerate(of_models)))}
    in_order = [path for path in paths if path[0] != "models"] + sorted(of_models, key=lambda path: first_path[path[1]])
    return {path: paths[path] for path in in_order if paths[path]}


def column_in(field: str, entry: str) -> str:
    """The name in one value of a parameter, such as the p10 of 0.1:p10."""
    if field == "by":
        return parse_slicing(entry)[0].name
    return level_and_column(entry)[1] if field == "quantiles" else entry


def named_columns(job: ReadJob) -> list[tuple[str, str]]:
    """Each name that the caller gave, after its field."""
    models = job.choice.get("models") or job.choice.get("y_pred") or [_MODEL]
    named = []
    for field, entries in job.choice.items():
        for name in (column_in(field, entry) for entry in entries):
            is_template = field in MODEL_FIELDS and _MODEL in name
            named += [(field, name.replace(_MODEL, model)) for model in models] if is_template else [(field, name)]
            if field == "groups" and (of_list := _NAMED_LIST.fullmatch(name)):
                named.append((field, of_list[2]))
    return named + [(rule.field, rule.column) for rule in parse_rules(job.layout)]


def outline_of(header: Sequence[str]) -> TableOutline:
    names = ColumnNames(header)
    outline = TableOutline(columns=names.available)
    for field in ("y_true", "y_pred"):
        if len(found := names.usual(field, set())) == 1:
            outline[field] = names.trimmed[found[0]]
    return outline


def holds_columns(header: Sequence[str], job: ReadJob) -> bool:
    """Whether these names include the true values and a prediction: a cheap test of a would-be header."""
    for field in job.needs:
        if job.choice.get(field):
            if folded(job.choice[field][0]) not in map(folded, header):
                return False
        elif field != "models" and not has_usual_name(header, field):
            return False
    return True


def _check_fit(selection: Selection) -> None:
    fields, truth = selection.fields, selection.fields.get("y_true")
    if truth is None:
        return
    for field in ("y_pred", "models"):
        if shared := [selection.names[at] for at in set(truth).intersection(fields.get(field, ()))]:
            cause = f"Column {quoted(shared[0])} is named for both {option('y_true')} and {option(field)}"
            raise InputError(ErrorCode.SAME_COLUMN, f"{cause}, which would score as perfect. Name another.", field)
    if "models" in fields and len(truth) > 1:
        detail = f"Each of {option('models')} is one column, so {option('y_true')} must be one column too."
        raise InputError(ErrorCode.SHAPE_MISMATCH, detail, "y_true")
    for path, positions in selection.paths.items():
        field = field_of(path)
        if field in MODEL_FIELDS and field != "samples" and len(positions) != len(truth):
            detail = (
                f"{option('y_true')} has {counted(len(truth), 'column')} and {option(field)} has {len(positions):,}. "
                "Name one of each for every output; to compare predictions of one output, name them with "
                f"{option('models')}."
            )
            raise InputError(ErrorCode.SHAPE_MISMATCH, detail, field)
