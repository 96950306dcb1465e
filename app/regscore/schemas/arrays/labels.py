"""Strings and integers as `Labels`: a small code for each row, and the distinct keys."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import EXACT_INTEGER_LIMIT, Integers
from regscore.core.data.labels import Labels
from regscore.core.errors import CellError
from regscore.core.messages import Message
from regscore.schemas.arrays.items import LongArray, as_list, describe, is_polars_column, items_of
from regscore.schemas.limits import NO_LIMITS, Limits

if TYPE_CHECKING:
    import polars as pl

Label = str | int | None

PLAIN_LABEL_TYPES = frozenset({str, int, type(None)})
LABELS_IN_WORDS = "labels (strings or integers)"

# Spellings that differ only in spaces or in how accents are encoded become one group later. So the
# early check of the limit on groups allows this many spellings for each group.
_SPELLINGS_OF_A_GROUP = 4


def read_labels(
    value: object, field: str, limits: Limits = NO_LIMITS, *, ordered: bool = False
) -> Labels:
    """The value as labels. With `ordered`, the keys come in the order of a reply's groups."""
    if isinstance(value, Labels):
        return value
    if is_polars_column(value):
        return _from_polars(value, field, limits, ordered)
    if isinstance(value, LongArray):
        return _from_pieces(value.pieces(), field, limits, ordered)
    items = items_of(value, field, LABELS_IN_WORDS)
    if isinstance(items, np.ndarray) and _is_typed_as_labels(items):
        return _from_numpy(items, limits, ordered)
    return _from_pieces([as_list(items)], field, limits, ordered)


def _is_typed_as_labels(items: np.ndarray) -> bool:
    holds_integers_or_text = items.dtype.kind in "iuU"
    return holds_integers_or_text and items.ndim == 1 and len(items) > 0


def _from_pieces(pieces: Iterable[list[Any]], field: str, limits: Limits, ordered: bool) -> Labels:
    code_of: dict[Label, int] = {}
    parts = [np.empty(0, dtype=np.int32)]
    n_rows = 0
    for piece in pieces:
        labels = as_labels(piece, field, first_row=n_rows)
        for spelling in dict.fromkeys(labels):
            code_of.setdefault(spelling, len(code_of))
        limits.enforce_groups(len(code_of) // _SPELLINGS_OF_A_GROUP)
        codes = map(code_of.__getitem__, labels)
        parts.append(np.fromiter(codes, dtype=np.int32, count=len(labels)))
        n_rows += len(labels)
    return Labels.from_codes(np.concatenate(parts), list(code_of), ordered)


def _from_numpy(items: np.ndarray, limits: Limits, ordered: bool) -> Labels:
    """Labels often come in runs, of which only the first rows need be looked up."""
    starts = np.flatnonzero(np.append(True, items[1:] != items[:-1]))
    lengths = np.diff(starts, append=len(items))
    firsts = items[starts]
    # With `return_inverse`, np.unique would sort all the values. Without it, it hashes them.
    distinct = np.unique(firsts)
    codes = np.searchsorted(distinct, firsts)
    return _from_runs(distinct.tolist(), codes, lengths, limits, ordered)


def _from_polars(column: "pl.Series", field: str, limits: Limits, ordered: bool) -> Labels:
    """Like `_from_numpy`, it looks up only the first label of each run."""
    lengths, firsts = column.rle().struct.unnest()
    distinct = firsts.unique(maintain_order=True)
    codes = firsts.replace_strict(distinct, range(len(distinct))).to_numpy().astype(np.intp)
    try:
        spellings = as_labels(distinct.to_list(), field)
    except CellError as error:
        row = column.index_of(distinct[error.index]) or 0
        raise error.at(field, row) from None
    return _from_runs(spellings, codes, lengths.to_numpy(), limits, ordered)


def _from_runs(
    spellings: list[Label], codes: Integers, lengths: Integers, limits: Limits, ordered: bool
) -> Labels:
    """`codes` and `lengths` have an entry for each run. A code is a place in `spellings`."""
    limits.enforce_groups(len(spellings) // _SPELLINGS_OF_A_GROUP)
    of_runs = Labels.from_codes(codes, spellings, ordered)
    return Labels(np.repeat(of_runs.codes, lengths), of_runs.keys)


def as_labels(items: list[Any], field: str, first_row: int = 0) -> list[Label]:
    """The items as strings, integers and None. A refusal counts its row from `first_row`."""
    if PLAIN_LABEL_TYPES.issuperset(map(type, items)):
        return items
    return [_as_label(item, field, row) for row, item in enumerate(items, first_row)]


def _as_label(item: object, field: str, row: int) -> Label:
    if item is None or isinstance(item, str):
        return item
    if isinstance(item, int | np.integer) and not isinstance(item, bool):
        return int(item)
    # A data frame turns a column of integers with a gap into floats and NaN.
    if isinstance(item, float) and math.isnan(item):
        return None
    if isinstance(item, float) and item.is_integer() and abs(item) < EXACT_INTEGER_LIMIT:
        return int(item)
    problem = Message(
        "is {}. A label is a string or an integer, so send it as text.", describe(item)
    )
    raise CellError(ErrorCode.INVALID_LABEL, problem, field, row)
