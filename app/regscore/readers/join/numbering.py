"""Gives equal ids one number: that of the first row that has the id."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from regscore.core.cancellation import check_cancelled
from regscore.core.data.arrays import Integers, Mask
from regscore.readers.join.ids import rows_without_id


def first_rows(tables: Sequence[pl.DataFrame]) -> Integers:
    """For each row of the tables, end to end, the first row with the same id.

    A row with no id is its own first row.
    """
    ids = _end_to_end(tables)
    firsts = _first_with_same_hash(ids)
    collided = _with_another_id(ids, firsts)
    # Different ids seldom share a hash, so grouping those few by the id itself is cheap.
    if len(collided):
        exact = ids[collided].with_columns(row=collided).select(pl.first("row").over(ids.columns))
        firsts[collided] = exact.to_series().to_numpy()
    if any(column.has_nulls() for column in ids):
        lacking = rows_without_id(ids)
        firsts[lacking] = lacking
    return firsts


def first_of_equals(keys: Integers) -> Integers:
    """For each key, the index of the first key that equals it."""
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[places]


def _end_to_end(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """The tables' rows as one frame. A part whose type differs between the tables becomes text."""
    mixed = [name for name in tables[0].columns if len({each.schema[name] for each in tables}) > 1]
    return pl.concat([table.cast(dict.fromkeys(mixed, pl.String)) for table in tables]).rechunk()


def _first_with_same_hash(ids: pl.DataFrame) -> Integers:
    check_cancelled()
    sorted_rows, opens_run = _in_order_of_hash(ids)
    run_starts = np.flatnonzero(opens_run)
    run_lengths = np.diff(run_starts, append=ids.height)
    firsts = np.empty(ids.height, np.intp)
    firsts[sorted_rows] = np.repeat(sorted_rows[run_starts], run_lengths)
    return firsts


def _in_order_of_hash(ids: pl.DataFrame) -> tuple[Integers, Mask]:
    """The rows sorted by hash, and a mask of those whose hash differs from the one before.

    Sorting hashes, each with its row in its last bits, is far quicker than grouping text. The array
    is never copied, since this step sets the peak memory of a join.
    """
    row_bits = np.uint64(ids.height.bit_length())
    row_mask = (1 << row_bits) - 1
    packed = ids.hash_rows().to_numpy() << row_bits
    packed |= np.arange(ids.height, dtype=np.uint64)
    packed.sort()
    opens_run = np.ones(ids.height, bool)
    opens_run[1:] = (packed[1:] ^ packed[:-1]) > row_mask  # They differ above the row's bits.
    packed &= row_mask
    return packed.view(np.intp), opens_run


def _with_another_id(ids: pl.DataFrame, firsts: Integers) -> Integers:
    """The rows that share only a hash with their first row."""
    check_cancelled()
    repeats = np.flatnonzero(firsts != np.arange(ids.height))
    part_differs = ids[repeats] != ids[firsts[repeats]]
    differs = part_differs.select(pl.any_horizontal(pl.all().fill_null(True))).to_series()
    return np.compress(differs.to_numpy(), repeats)
