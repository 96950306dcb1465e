"""Warns of a table with a row for each quantile or sample of a forecast, which would be pooled as point forecasts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from regscore.core.data.arrays import Floats
from regscore.core.messages import Note, option, quoted
from regscore.readers.tables.table import Batch

TELLING_NAME = re.compile(
    r"\.?(quantile|percentile|sample|draw|(ensemble_)?member|ensemble|sim(ulation)?|reali[sz]ation|trajectory|path"
    r"|scenario|rep(licate)?)s?_?(level|id|idx|index|number|no)?|q|prob(ability)?|tau|alpha|level|output_type_id"
)

_ROWS_LOOKED_AT_CLOSELY = 20_000
_MOST_LEVELS = 10_000


def watch_for_long_format(batches: Iterable[Batch]) -> Iterator[Batch]:
    """The batches; and if the note is due, one more that has no rows."""
    tallies: dict[tuple[int, str], _LevelTally] = defaultdict(_LevelTally)
    for batch in batches:
        for at in batch.labels.keys() & set(batch.selection.watched):
            for field, values in _what_would_repeat(batch):
                tallies[at, field].add(pl.DataFrame({"level": batch.labels[at], "truth": values}))
        yield batch
    if found := [at for (at, field), tally in tallies.items() if tally.is_long(of_ids=field == "id")]:
        yield replace(batch.select(np.zeros(len(batch.rows), bool)), notes=[_note(batch.selection.names[found[0]])])


def _what_would_repeat(batch: Batch) -> Iterator[tuple[str, Floats]]:
    """The truth, and the ids, as numbers whose sums are exact."""
    fields = batch.selection.fields
    if "y_true" in fields:
        yield "y_true", batch.numbers[fields["y_true"][0]]
    if "id" in fields:
        ids = pl.DataFrame({str(at): batch.labels[at] for at in fields["id"]})
        yield "id", (ids.hash_rows() % 2**24).cast(pl.Float64).to_numpy()


def _note(column: str) -> Note:
    message = (
        f"The same cases come again for each value of {quoted(column)}, as in a file with a row for each quantile or "
        f"draw. Those are no point forecasts: name that column as {option('quantile_level')} or {option('sample_id')}, "
        f"and the columns that tell forecasts apart as {option('id')}."
    )
    return Note("possible_long_format", message)


class _LevelTally:
    """The count and the sum of the true values under each value of a column, while it has few values."""

    def __init__(self) -> None:
        self._first_rows: pl.DataFrame | None = None
        self._levels = pl.DataFrame()

    def add(self, rows: pl.DataFrame) -> None:
        if self._first_rows is None:
            self._first_rows = rows.drop_nans("truth").head(_ROWS_LOOKED_AT_CLOSELY)
        if max(self._first_rows["level"].n_unique(), self._levels.height) <= _MOST_LEVELS:
            summed = rows.drop_nans("truth").group_by("level").agg(pl.len().cast(pl.Int64), pl.sum("truth"))
            self._levels = pl.concat([self._levels, summed], how="diagonal").group_by("level").sum()

    def is_long(self, *, of_ids: bool) -> bool:
        """Either most levels have the very same truths, or each truth comes once under each of several levels."""
        levels, rows = self._levels, self._first_rows
        if rows is None or levels.height < 2:
            return False
        sums = levels.filter(pl.col("len") > 1, pl.col("truth") != 0).select("len", pl.col("truth").round_sig_figs(10))
        most_alike = sums.group_by("len", "truth").agg(alike=pl.len())["alike"].to_numpy().max(initial=0)
        n_pairs = rows.n_unique()
        both_repeat = 1.8 * max(rows["truth"].n_unique(), rows["level"].n_unique()) <= n_pairs
        return bool(most_alike > max(1, levels.height / 2)) or (both_repeat and (of_ids or n_pairs >= 0.95 * len(rows)))
