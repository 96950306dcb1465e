"""Pairs a Python caller's arrays by their labels, where pandas, polars, Arrow or xarray gave any.

Columns and dimensions with the same names can only belong together, so they are put in one order.
Rows pair by position, and are a doubt where their labels say otherwise. None of those libraries is
imported, so their objects are known by their attributes.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from os.path import commonprefix
from typing import Any

import numpy as np

from regscore.core.codes import DoubtCode, ErrorCode
from regscore.core.data.paths import Arrays, FieldPath, field_name, flattened, nested, role_of
from regscore.core.doubts import Doubt
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import quoted, shortened
from regscore.schemas.requests import DATA_FIELDS, SECOND_TABLES

# The roles whose arrays have a column for each output.
_BY_OUTPUT = ("y_true", "y_pred", "y_lower", "y_upper", "quantiles", "models")
_NAME_OF_IDS = re.compile(
    r"(?i:(^|[ _])id)$|[a-z]I[dD]$"  # id, store_id and PassengerId
    r"|^Unnamed: 0$"  # an index that pandas has saved and read again
)


def aligned(fields: Mapping[str, object]) -> tuple[Mapping[str, object], list[Doubt]]:
    """The fields with their dimensions and columns in one order, and the doubts on the rest."""
    data = {name: value for name, value in fields.items() if name in DATA_FIELDS}
    if all(map(_is_unlabelled, data.values())):
        return fields, []
    sent = flattened(data)
    arrays = _with_dimensions_in_order(sent)
    _refuse_ids_as_outputs(arrays)
    _refuse_keys_as_draws(arrays)
    doubts = _put_columns_in_order(arrays)
    doubts += _on_rows(arrays)
    doubts += _on_order_of_history(arrays)
    changed = {path[0] for path in arrays if arrays[path] is not sent[path]}
    return {**fields, **{name: nested(arrays)[name] for name in changed}}, doubts


def in_order_of_outputs(weights: Any, y_true: Any) -> object:
    """Output weights that are labelled with the truth's columns go by those labels.

    `y_true` is the true values, or the names of their columns.
    """
    labels = _row_labels(weights)
    outputs = y_true if isinstance(y_true, list | tuple) else _column_names(y_true)
    if labels is None or outputs is None or sorted(map(str, labels)) != sorted(map(str, outputs)):
        return weights
    if labels.has_duplicates:
        return weights
    by_label = dict(zip(map(str, labels), np.asarray(weights).tolist(), strict=True))
    return [by_label[str(name)] for name in outputs]


def names_its_columns(array: object) -> bool:
    """Whether the columns have names other than 0, 1, 2, …, which pandas gives by default."""
    names = _column_names(array)
    return names is not None and names != list(range(len(names)))


def _with_dimensions_in_order(arrays: Arrays) -> Arrays:
    """Transposes each xarray so that its rows come first.

    The rows are the first dimension of y_true, or else of the first array that is an xarray.
    """
    ordered = dict(arrays)
    truth_first = sorted(arrays, key=lambda path: path != ("y_true",))
    dimensions = [arrays[path].dims for path in truth_first if _is_xarray(arrays[path])]
    if not dimensions:
        return ordered
    rows = dimensions[0][0]
    for path, array in arrays.items():
        if _is_xarray(array) and rows in array.dims[1:]:
            ordered[path] = array.transpose(rows, ...)
    return ordered


def _refuse_ids_as_outputs(arrays: Arrays) -> None:
    """A frame's ids would be scored as one more output, which is predicted perfectly."""
    y_true = arrays.get(("y_true",))
    for path, y_pred in arrays.items():
        if path[0] not in ("y_pred", "models"):
            continue
        for name in _shared_keys(y_true, y_pred):
            message = Message(
                "Column {} would be scored as an output. If it holds ids, give the predictions "
                "as {}, the other frame as {}, and that name as {}. If not, pass .to_numpy().",
                quoted(str(name)),
                option("data"),
                option("truth"),
                option("id"),
            )
            raise InputError(ErrorCode.SAME_COLUMN, message, "y_true")


def _shared_keys(y_true: Any, y_pred: Any) -> list[object]:
    """The columns of both that are named like ids, or that are copies while others are not."""
    true_names = _column_names(y_true) or []
    predicted_names = _column_names(y_pred) or []
    keys = []
    copies = []
    for at, name in enumerate(true_names):
        if name not in predicted_names:
            continue
        if _NAME_OF_IDS.search(str(name)):
            keys.append(name)
        elif isinstance(name, str) and len(true_names) > 1:
            true_values = _columns_at(y_true, [at])
            predicted = _columns_at(y_pred, [predicted_names.index(name)])
            if _is_copy(np.asarray(true_values), np.asarray(predicted)):
                copies.append(name)
    if len(copies) == len(true_names):  # The predictions are perfect.
        return []
    return keys + copies


def _is_copy(column: np.ndarray, other: np.ndarray) -> bool:
    """Whether two columns hold the same numbers, of more than two distinct values.

    An output with only one or two values may well be predicted exactly.
    """
    are_numbers = column.dtype.kind in "iuf" and other.dtype.kind in "iuf"
    return are_numbers and np.array_equal(column, other) and len(np.unique(column)) > 2


def _refuse_keys_as_draws(arrays: Arrays) -> None:
    """A whole frame that is given as samples may still hold its ids or the truth."""
    name_of_truth = getattr(arrays.get(("y_true",)), "name", None)
    for path, array in arrays.items():
        if path[-1] != "samples":
            continue
        for name in _column_names(array) or ():
            if isinstance(name, str) and (name == name_of_truth or _NAME_OF_IDS.search(name)):
                message = Message(
                    "Column {} would be scored as a draw. Drop it, or pass .to_numpy() if it is.",
                    quoted(name),
                )
                raise InputError(ErrorCode.SAME_COLUMN, message, _name(path))


def _put_columns_in_order(arrays: Arrays) -> list[Doubt]:
    """Replaces each of `arrays` by one whose outputs are in the order of the truth's.

    If the truth does not name its outputs, the first array that does gives the order. Returns a
    doubt for each array whose names differ from those, yet show an output at another place.
    """
    by_output = [path for path in arrays if role_of(_within_its_table(path)) in _BY_OUTPUT]
    by_output.sort(key=lambda path: (path[-1] != "y_true", path[0] == "history"))
    named = {path: names for path in by_output if (names := _column_names(arrays[path]))}
    doubts = []
    for path, names in named.items():
        first, wanted = next(iter(named.items()))
        if names == wanted or len(names) != len(wanted):
            continue
        if set(names) == set(wanted) and len(set(names)) == len(names):
            arrays[path] = _columns_at(arrays[path], [names.index(name) for name in wanted])
            continue
        moved = _moved_outputs(names, wanted) or _moved_stems(names, wanted)
        if moved:
            doubts.append(_doubt_on_columns(path, first, moved[0]))
    return doubts


def _moved_outputs(names: Sequence[object], wanted: Sequence[object]) -> list[object]:
    """Those of `wanted` that `names` has at another place, as price or as Price_pred."""
    words_of_wanted = {name: _words_of(name) for name in wanted}
    moved: list[object] = []
    for name, in_its_place in zip(names, wanted, strict=True):
        words = _words_of(name)
        if name in wanted and name != in_its_place:
            moved.append(name)
        elif not words_of_wanted[in_its_place] <= words:
            moved += [other for other in wanted if words_of_wanted[other] <= words]
    return moved


def _moved_stems(names: Sequence[object], wanted: Sequence[object]) -> list[object]:
    """Those of `wanted` that `names` has at another place, under another prefix or suffix.

    So price_true and predPrice stand for the same output.
    """
    stems = _stems(names)
    wanted_stems = _stems(wanted)
    if sorted(stems) != sorted(wanted_stems):
        return []
    return [name for at, name in enumerate(wanted) if stems[at] != wanted_stems[at]]


def _stems(names: Sequence[object]) -> list[str]:
    """The names in lower case, without the start and the end that they all share."""
    texts = [str(name).casefold() for name in names]
    start = _shared_start(texts)
    texts = [text.removeprefix(start) for text in texts]
    end = _shared_start([text[::-1] for text in texts])[::-1]
    return [text.removesuffix(end) for text in texts]


def _shared_start(texts: list[str]) -> str:
    return commonprefix(texts)  # noqa: RUF071  # They are not paths.


def _words_of(name: object) -> set[object]:
    if not isinstance(name, str):
        return {name}
    return set(re.split(r"[\W_]+", name.casefold()))


def _on_rows(arrays: Arrays) -> Iterator[Doubt]:
    """A doubt if the row labels of two arrays disagree. Each table is checked on its own."""
    for table in (None, *SECOND_TABLES):
        indexes = {
            path: index
            for path, array in arrays.items()
            if _table_of(path) == table and (index := _row_labels(array)) is not None
        }
        # Each array is set against the first, and the first whose labels are more than positions.
        own_labels = (path for path, index in indexes.items() if not _counts_from_zero(index))
        for first in dict.fromkeys([next(iter(indexes), None), next(own_labels, None)]):
            for path, index in indexes.items():
                if first is not None and (cause := _disagreement(index, indexes[first])):
                    yield _doubt_on_rows(path, first, cause)
                    return


def _on_order_of_history(arrays: Arrays) -> Iterator[Doubt]:
    """A doubt if one series has no times, and the dates in its index are out of order."""
    index = _row_labels(arrays.get(("history", "y_true")))
    has_times_or_series = ("history", "time") in arrays or ("history", "series") in arrays
    if index is None or index.dtype.kind != "M" or has_times_or_series:
        return
    if not index.is_monotonic_increasing:
        message = "The dates in the index of history.y_true are out of order."
        way_out = "Give that index as history.time, or sort by it with .sort_index()."
        yield Doubt(DoubtCode.INDEX_MISMATCH, message, way_out, "history.y_true")


def _disagreement(index: Any, other: Any) -> str | None:
    """How two pandas indexes disagree, in words. None if pairing by position is sound."""
    if len(index) != len(other) or index.equals(other):  # Lengths are checked later.
        return None
    if index.isin(other).all() and other.isin(index).all():
        return "the same row labels in another order"
    if _counts_from_zero(index) or _counts_from_zero(other):
        return None
    return "different row labels"


def _doubt_on_rows(path: FieldPath, first: FieldPath, cause: str) -> Doubt:
    message = Message(
        "{} and {} have {}, and rows pair by position.",
        shortened(_name(path)),
        shortened(_name(first)),
        cause,
    )
    way_out = (
        "If the labels say which rows belong together, align them first, as with .reindex_like(). "
        "If the positions do, pass .to_numpy()."
    )
    return Doubt(DoubtCode.INDEX_MISMATCH, message, way_out, _name(path))


def _doubt_on_columns(path: FieldPath, first: FieldPath, column: object) -> Doubt:
    message = Message(
        "{} and {} have the column {} at different places, and their other columns differ.",
        shortened(_name(path)),
        shortened(_name(first)),
        quoted(str(column)),
    )
    way_out = "Give both the same columns. If their positions say which pair, pass .to_numpy()."
    return Doubt(DoubtCode.INDEX_MISMATCH, message, way_out, _name(path))


def _name(path: FieldPath) -> str:
    return field_name(tuple(map(str, path)))  # A level may be a number.


def _table_of(path: FieldPath) -> str | None:
    return path[0] if path[0] in SECOND_TABLES else None


def _within_its_table(path: FieldPath) -> FieldPath:
    return path[1:] if _table_of(path) and len(path) > 1 else path


def _is_unlabelled(array: object) -> bool:
    return type(array) in (list, np.ndarray) and not _is_structured(array)


def _is_structured(array: object) -> bool:
    return isinstance(array, np.ndarray) and array.dtype.names is not None


def _is_xarray(array: Any) -> bool:
    return hasattr(type(array), "get_axis_num") and array.ndim > 0


def _row_labels(array: Any) -> Any:
    """A pandas index, or None."""
    if _is_xarray(array):
        return array.indexes.get(array.dims[0])
    return array.index if hasattr(array, "iloc") else None


def _column_names(array: Any) -> list[Any] | None:
    if _is_xarray(array):
        index = array.indexes.get(array.dims[1]) if array.ndim == 2 else None
        return None if index is None else list(index)
    if _is_structured(array):
        return list(array.dtype.names)
    if hasattr(type(array), "column_names"):
        return list(array.column_names)
    is_frame = hasattr(type(array), "columns") and hasattr(type(array), "shape")  # no lazy one
    return list(array.columns) if is_frame else None


def _columns_at(array: Any, positions: Sequence[int]) -> Any:
    if hasattr(array, "iloc"):
        return array.iloc[:, positions]
    if hasattr(type(array), "column_names"):
        return array.select(positions)
    if _is_structured(array):
        return array[[array.dtype.names[at] for at in positions]]
    return array[:, positions]


def _counts_from_zero(labels: Any) -> bool:
    """Whether a pandas index is 0, 1, 2, …, and so says no more than the positions do."""
    return labels.dtype.kind in "iu" and np.array_equal(labels, np.arange(len(labels)))
