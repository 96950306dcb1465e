"""Ids as whole numbers that are equal where the ids are. No id is rounded on the way."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from regscore.core.data.arrays import Integers
from regscore.core.errors import CellError
from regscore.readers.label_spellings import spell_cells
from regscore.schemas.cells import Cells


def id_table(parts: Mapping[str, Cells]) -> pl.DataFrame:
    """A column for each part of the key, of integers or of text. `parts` are by field."""
    return pl.DataFrame({str(at): _id_column(cells, field) for at, (field, cells) in enumerate(parts.items())})


def first_rows(tables: Sequence[pl.DataFrame]) -> Integers:
    """For each row of the tables, end to end, the first row with its id. A row with no id stands alone."""
    types = {name: {table.schema[name] for table in tables} for name in tables[0].columns}
    ids = pl.concat([table.cast({name: pl.String for name in types if len(types[name]) > 1}) for table in tables])
    # Sorting hashes, each with its row's number in its last bits, is far quicker than grouping text.
    ids, rows = ids.rechunk(), np.arange(ids.height)
    row_bits = np.uint64(ids.height.bit_length())
    packed = np.sort((ids.hash_rows().to_numpy() << row_bits) | rows.view(np.uint64))
    hashes, in_order = packed >> row_bits, (packed & ((1 << row_bits) - 1)).view(np.intp)
    opens, firsts = np.append(True, hashes[1:] != hashes[:-1])[: len(rows)], np.empty_like(rows)
    firsts[in_order] = in_order[opens][np.cumsum(opens) - 1]
    repeats = np.flatnonzero(firsts != rows)
    differs = (ids[repeats] != ids[firsts[repeats]]).select(pl.any_horizontal(pl.all().fill_null(True))).to_series()
    if len(collided := repeats[differs.to_numpy()]):
        exact = ids[collided].with_columns(row=collided).select(pl.first("row").over(ids.columns))
        firsts[collided] = exact.to_series().to_numpy()
    if any(column.has_nulls() for column in ids):
        lacking = lacking_ids(ids)
        firsts[lacking] = lacking
    return firsts


def lacking_ids(ids: pl.DataFrame) -> Integers:
    return ids.select(pl.any_horizontal(pl.all().is_null())).to_series().arg_true().to_numpy()


def first_of_equals(keys: Integers) -> Integers:
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[places]


def near_misses(ids: pl.DataFrame, others: pl.DataFrame) -> list[tuple[str, str]]:
    """Pairs of ids that differ only in leading zeros, letter case, spacing or a closing .0."""
    if all(kind.is_integer() for kind in (*ids.dtypes, *others.dtypes)):
        return []
    parts = pl.all().cast(pl.String)
    look = parts.str.to_lowercase().str.replace_all(r"(^|[^\d.])0+(\d)", "$1$2").str.replace_all(r"\s|\.0+$", "")
    written = {"look": pl.concat_str(look, separator="\0"), "id": pl.concat_str(parts, separator=", ")}
    known = others.select(**written).unique("look", keep="first")
    return ids.select(**written).join(known, "look", maintain_order="left").select("id", "id_right").rows()


def format_id(ids: pl.DataFrame, row: int) -> str:
    return ", ".join("" if part is None else str(part) for part in ids.row(row))


def _id_column(cells: Cells, field: str) -> pl.Series:
    if isinstance(cells, list):
        cells = pl.Series([cell if cell is None else str(cell) for cell in cells], dtype=pl.String)
    column = pl.Series(cells)
    if column.dtype.is_integer():
        return column
    if column.dtype.is_float():
        is_inexact = column.fill_nan(None).abs() >= 2.0 ** (53 if column.dtype == pl.Float64 else 24)
        if is_inexact.any():
            problem = "is too large for a float to hold exactly, so it may be another id by now. Store ids as text."
            raise CellError("invalid_label", problem, field, is_inexact.arg_true()[0])
    texts = spell_cells(column).str.strip_chars()
    if texts.str.len_bytes().sum() != texts.str.len_chars().sum():
        texts = texts.str.normalize("NFC")
    is_blank = texts.str.len_bytes() == 0
    return texts.set(is_blank.fill_null(False), None) if is_blank.any() else texts
