"""Ids as a frame, with a column of integers or of text for each part. No id is rounded."""

from collections.abc import Mapping

import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Integers
from regscore.core.errors import CellError
from regscore.readers.labels.spellings import spell_cells
from regscore.schemas.arrays.cells import Cells


def id_table(parts: Mapping[str, Cells]) -> pl.DataFrame:
    """The frame of ids, from the cells of each part by its field. Columns are named 0, 1, …."""
    columns = [_id_column(cells, field) for field, cells in parts.items()]
    return pl.DataFrame({str(position): column for position, column in enumerate(columns)})


def rows_without_id(ids: pl.DataFrame) -> Integers:
    """The rows that lack any part of their id."""
    return ids.select(pl.any_horizontal(pl.all().is_null())).to_series().arg_true().to_numpy()


def format_id(ids: pl.DataFrame, row: int) -> str:
    return ", ".join("" if part is None else str(part) for part in ids.row(row))


def near_misses(ids: pl.DataFrame, others: pl.DataFrame) -> list[tuple[int, int]]:
    """Pairs of a row of `ids` and a row of `others` whose ids are equal, or nearly so.

    Leading zeros, letter case, spacing and a closing .0 are ignored.
    """
    if all(dtype.is_integer() for dtype in (*ids.dtypes, *others.dtypes)):
        return []
    parts = pl.all().cast(pl.String)
    without_leading_zeros = parts.str.to_lowercase().str.replace_all(r"(^|[^\d.])0+(\d)", "$1$2")
    plain_parts = without_leading_zeros.str.replace_all(r"\s|\.0+$", "")
    columns = {
        "plain": pl.concat_str(plain_parts, separator="\0"),
        "row": pl.int_range(pl.len()),
    }
    known = others.select(**columns).unique("plain", keep="first")
    pairs = ids.select(**columns).join(known, "plain", maintain_order="left")
    return pairs.select("row", "row_right").rows()


def _id_column(cells: Cells, field: str) -> pl.Series:
    """Integers stay as they are. Other ids become trimmed text, and null where they are blank."""
    if isinstance(cells, list):
        cells = pl.Series([cell if cell is None else str(cell) for cell in cells], dtype=pl.String)
    column = pl.Series(cells)
    if column.dtype.is_integer():
        return column
    if column.dtype.is_float():
        _refuse_rounded(column, field)
    texts = spell_cells(column)
    # Stripping copies every id, and ids are most of a join's memory.
    if texts.str.contains(r"^\s").any() or texts.str.contains(r"\s$").any():
        texts = texts.str.strip_chars()
    is_ascii = texts.str.len_bytes().sum() == texts.str.len_chars().sum()
    if not is_ascii:
        texts = texts.str.normalize("NFC")
    is_blank = texts.str.len_bytes() == 0
    if is_blank.any():
        return texts.set(is_blank.fill_null(False), None)
    return texts


def _refuse_rounded(column: pl.Series, field: str) -> None:
    exact_bits = 53 if column.dtype == pl.Float64 else 24
    is_inexact = column.fill_nan(None).abs() >= 2.0**exact_bits
    if is_inexact.any():
        problem = (
            "is too large for a float to hold exactly, so it may be another id by now. "
            "Store ids as text."
        )
        raise CellError(ErrorCode.INVALID_LABEL, problem, field, is_inexact.arg_true()[0])
