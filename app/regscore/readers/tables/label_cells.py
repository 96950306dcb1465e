"""Cells as labels. Text stays as written; typed cells get the spelling that a person would type."""

import numpy as np
import polars as pl

from regscore.core.labels import Labels


def as_labels(cells: pl.Series) -> Labels:
    distinct = cells.drop_nulls().unique()
    if cells.dtype == pl.String:
        codes = cells.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32)
    else:
        codes = cells.to_physical().replace_strict(
            distinct.to_physical(), np.arange(len(distinct)), default=None, return_dtype=pl.UInt32
        )
    spellings: list[str | None] = _spelled(distinct).to_list()
    if cells.has_nulls():
        codes = codes.fill_null(len(spellings))
        spellings.append(None)
    return Labels.from_codes(codes.to_numpy(), spellings)


def _spelled(distinct: pl.Series) -> pl.Series:
    if distinct.dtype.is_float():
        # An integer column with a gap in it becomes floats in pandas: 7.0 is the label 7, and NaN is the gap.
        return distinct.fill_nan(None).cast(pl.String).str.strip_suffix(".0").replace("-0", "0")
    if distinct.dtype == pl.Datetime:
        return distinct.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    return distinct.cast(pl.String)
