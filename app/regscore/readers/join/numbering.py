"""Gives equal ids one number: that of the first row that has the id."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from regscore.core.cancellation import check_cancelled
from regscore.core.data.arrays import Integers
from regscore.readers.join.ids import rows_without_id


def first_rows(tables: Sequence[pl.DataFrame]) -> Integers:
    """For each row of the tables, end to end. A row with no id stands alone."""
    ids = _end_to_end(tables)
    firsts = _first_with_same_hash(ids)
    collided = _with_another_id(ids, firsts)
    if len(collided):
        exact = ids[collided].with_columns(row=collided).select(pl.first("row").over(ids.columns))
        firsts[collided] = exact.to_series().to_numpy()
    if any(column.has_nulls() for column in ids):
        lacking = rows_without_id(ids)
        firsts[lacking] = lacking
    return firsts


def first_of_equals(keys: Integers) -> Integers:
    """For each key, where it first comes."""
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[places]


def _end_to_end(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """A part whose type differs between the tables becomes text."""
    mixed = [name for name in tables[0].columns if len({each.schema[name] for each in tables}) > 1]
    return pl.concat([table.cast(dict.fromkeys(mixed, pl.String)) for table in tables]).rechunk()


def _first_with_same_hash(ids: pl.DataFrame) -> Integers:
    """Sorting hashes, each with its row in its last bits, is far quicker than grouping text."""
    check_cancelled()
    row_bits = np.uint64(ids.height.bit_length())
    rows = np.arange(ids.height, dtype=np.uint64)
    packed = np.sort((ids.hash_rows().to_numpy() << row_bits) | rows)
    hashes = packed >> row_bits
    sorted_rows = (packed & ((1 << row_bits) - 1)).view(np.intp)
    opens_run = np.append(True, hashes[1:] != hashes[:-1])[: ids.height]
    firsts = np.empty(ids.height, np.intp)
    firsts[sorted_rows] = sorted_rows[opens_run][np.cumsum(opens_run) - 1]
    return firsts


def _with_another_id(ids: pl.DataFrame, firsts: Integers) -> Integers:
    """The rows that share only a hash with their first row."""
    check_cancelled()
    repeats = np.flatnonzero(firsts != np.arange(ids.height))
    part_differs = ids[repeats] != ids[firsts[repeats]]
    differs = part_differs.select(pl.any_horizontal(pl.all().fill_null(True))).to_series()
    return np.compress(differs.to_numpy(), repeats)
