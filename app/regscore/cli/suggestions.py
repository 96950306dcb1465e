"""What to try, where the columns to score were not found or the ids repeat."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import chain

from regscore.core.codes import ErrorCode
from regscore.core.data.labels import Labels
from regscore.core.errors import InputError
from regscore.core.messages import spell
from regscore.core.phrases import escaped, quoted
from regscore.pipeline.files import Files
from regscore.pipeline.streaming import split_files
from regscore.readers.tables.entries import EVERY_COLUMN
from regscore.readers.tables.label_cells import as_feature
from regscore.readers.tables.names import ColumnNames
from regscore.readers.tables.query import TableQuery
from regscore.readers.tables.selection import SCORED_ROLES
from regscore.schemas.parameters import Texts, parameters_of, parse_table_options
from regscore.schemas.requests import Route
from regscore.schemas.table_options import TableOptions

# These patterns match whole words of a column's name. Some allow a letter in front, as in the
# hydrologists' Qobs and Qsim.
_TRUTH = re.compile(r"[qhtpy]?(obs|true)|observ\w+|actuals?|truth|measured|meas|target|real|sold")
_PREDICTION = re.compile(
    r"[qhtpy]?(sim|mod|pred|hat|est)|(predict|forecast|simulat|estimat|model)\w*|preds|fcst|plan"
)
# A key, a count or a spread, whatever else its name says.
_NEITHER = re.compile(
    r"id|index|key|row|fold|year|yr|month|week|day|date|time|weight|n|num|count|flag|version"
    r"|err|error|diff|std|sd|se|var|lo|low|lower|hi|high|upper|min|max"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")  # in snake_case and CamelCase alike
_MOST_MODELS = 3
_MOST_PARTS_OF_A_KEY = 6
_ROLES_IN_USE = ("id", *SCORED_ROLES)  # Their columns are never suggested for the key.


def command_to_try(error: InputError, operation: str, source: Files) -> str:
    """A sentence to add to the refusal, or nothing. The user must check which is the truth."""
    if error.code == ErrorCode.DUPLICATE_ID:
        return _rest_of_the_key(source)
    is_about_columns = error.code in (ErrorCode.COLUMN_NOT_FOUND, ErrorCode.TOO_FEW_MODELS)
    if not is_about_columns or error.field not in SCORED_ROLES or source.second_tables:
        return ""
    given = source.parameters
    has_one_column = "variant" in given or "y_pred" in given  # of predictions, even to compare
    needs_models = "models" in given or (operation == "compare" and not has_one_column)
    role = "models" if needs_models else "y_pred"
    chosen = _guess_columns(_numeric_columns(source), given, role)
    if chosen is None:
        return ""
    words = ["regscore", operation, *map(str, source.paths)]
    if source.file_format:
        words += ["--format", source.file_format]
    for name, values in {**given, **chosen}.items():
        for value in values:
            words += _as_words(name, value)
    truth = spell(quoted(chosen["y_true"][0]))
    return f" If {truth} is the truth, try: {_typed(words)}"


def _rest_of_the_key(source: Files) -> str:
    """A sentence that suggests more columns for the id, or nothing.

    Tables that are to be joined seldom share a column that is no part of their key.
    """
    given = source.parameters
    are_joined = "truth" in source.second_tables
    if not are_joined or "truth_id" in given or "duplicates" in given:
        return ""
    with suppress(InputError):
        first, *others = map(ColumnNames, source.headers(_query_for_every_column(given)))
        named = [name for role in _ROLES_IN_USE for name in given.get(role, ())]
        in_use = first.positions_of(["id", *named])
        free = [first.trimmed[at] for at in first.with_unique_names() if at not in in_use]
        shared = [name for name in free if all(name in other for other in others)]
        if 0 < len(shared) <= _MOST_PARTS_OF_A_KEY:
            key = [*given.get("id", ["id"]), *shared]
            words = [word for name in key for word in ("--id", name)]
            return f" If all the columns that the tables share make the key, give {_typed(words)}"
    return ""


def _typed(words: Sequence[str]) -> str:
    """The words as they would be typed into a shell."""
    return escaped(shlex.join(words))


def _query_for_every_column(given: Texts) -> TableQuery:
    options = parse_table_options(
        {name: given[name] for name in given if name in TableOptions.model_fields}
    )
    query = TableQuery(options=options, choice={})
    return query.for_one_of_two({"features": [EVERY_COLUMN]}, required=())


def _numeric_columns(source: Files) -> list[str]:
    """The columns of the first table whose first rows hold numbers. Empty if it is unreadable."""
    with suppress(InputError, StopIteration):
        query = _query_for_every_column(source.parameters)
        decimal = query.options.decimal
        first_part = split_files(source.find()[:1], query)[0]
        first_rows, _ = next(first_part.pieces())
        # Each column was read as a feature, so its path is ("features", name).
        features = {
            path[1]: as_feature(cells, decimal) for path, cells in first_rows.arrays.items()
        }
        return [name for name, feature in features.items() if not isinstance(feature, Labels)]
    return []


def _guess_columns(columns: list[str], given: Texts, role: str) -> dict[str, list[str]] | None:
    """The columns for `y_true` and for `role`, which is "y_pred" or "models".

    None if the names do not tell.
    """
    truth = _closest(given.get("y_true", ()), columns)
    predicted = _closest(given.get(role, ()), columns)
    taken = {*chain(*given.values()), *truth, *predicted}
    free = [name for name in columns if name not in taken]
    if not truth:
        truth = _named_as(_TRUTH, free, rival=_PREDICTION)
        if len(truth) != 1:
            return None
    fewest = 2 if role == "models" else 1
    most = _MOST_MODELS if role == "models" else 1
    if len(predicted) < fewest:
        predicted += _named_as(_PREDICTION, free, rival=_TRUTH)
        if not fewest <= len(predicted) <= most:
            return None
    return {"y_true": truth, role: predicted}


def _named_as(wanted: re.Pattern[str], columns: list[str], *, rival: re.Pattern[str]) -> list[str]:
    """The columns whose name has a `wanted` word, and no word of `rival` or of `_NEITHER`."""

    def has_word(name: str, pattern: re.Pattern[str]) -> bool:
        return any(pattern.fullmatch(word.lower()) for word in _WORD.findall(name))

    fitting = [name for name in columns if has_word(name, wanted)]
    return [name for name in fitting if not has_word(name, rival) and not has_word(name, _NEITHER)]


def _closest(typed: Sequence[str], columns: list[str]) -> list[str]:
    """The column that is nearest to each typed name. An entry may hold several, with commas."""
    found = []
    for entry in typed:
        for name in [entry] if entry in columns else entry.split(","):
            found += get_close_matches(name, columns, n=1)
    return found


def _as_words(name: str, value: str) -> list[str]:
    """A query parameter as the words of a command."""
    flag = name.replace("_", "-")
    if parameters_of(*Route)[name].value_type is bool and value in ("true", "false"):
        return [f"--{flag}" if value == "true" else f"--no-{flag}"]
    return [f"--{flag}", value]
