"""Warns of a table with a row for each quantile or sample of a forecast, which would be pooled as point forecasts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from regscore.core.messages import Note, quoted
from regscore.readers.tables.table import Batch

TELLING_NAME = re.compile(
    r"\.?(quantile|percentile|sample|draw|(ensemble_)?member|ensemble|sim(ulation)?|reali[sz]ation|trajectory|path"
    r"|scenario|rep(licate)?)s?_?(level|id|idx|index|number|no)?|q|tau|alpha|level|output_type_id"
)

_ROWS_LOOKED_AT_CLOSELY = 20_000
_MOST_LEVELS = 10_000


def watching_for_long_format(batches: Iterable[Batch]) -> Iterator[Batch]:
    """The batches, the last of them with the note if it is due."""
    watches: dict[int, _Watch] = {}
    held = None
    for batch in batches:
        if held is not None:
            yield held
        held, selection = batch, batch.selection
        for at in batch.labels.keys() & set(selection.watched):
            truth = batch.numbers[selection.fields["y_true"][0]]
            watches.setdefault(at, _Watch()).add(pl.DataFrame({"level": batch.labels[at], "truth": truth}))
        if not selection.watched:
            yield batch
            held = None
    if held is not None:
        found = [held.selection.names[at] for at, watch in watches.items() if watch.is_long()]
        yield replace(held, notes=[*held.notes, *map(_note, found[:1])])


def _note(column: str) -> Note:
    message = (
        f"The true values repeat for each value of {quoted(column)}, as in a file with a row for each quantile or "
        "sample. Every row was scored as a point forecast. Keep one row for each forecast, such as its median."
    )
    return Note("possible_long_format", message)


class _Watch:
    def __init__(self) -> None:
        self._first_rows: pl.DataFrame | None = None
        self._levels: list[pl.DataFrame] = []

    def add(self, rows: pl.DataFrame) -> None:
        if self._first_rows is None:
            self._first_rows = rows = rows.drop_nans("truth")
            if rows.head(_ROWS_LOOKED_AT_CLOSELY)["level"].n_unique() > _MOST_LEVELS:
                return
        elif not self._levels or self._levels[0].height > _MOST_LEVELS:
            return
        summed = rows.drop_nans("truth").group_by("level").agg(pl.len().cast(pl.Int64), pl.sum("truth"))
        self._levels = [pl.concat([*self._levels, summed]).group_by("level").sum()]

    def is_long(self) -> bool:
        """Either most levels have the very same truths, or each truth comes once under each of several levels."""
        if self._first_rows is None or not self._levels or self._levels[0].height < 2:
            return False
        levels, rows = self._levels[0], self._first_rows.head(_ROWS_LOOKED_AT_CLOSELY)
        sums = levels.filter(pl.col("len") > 1, pl.col("truth") != 0).select("len", pl.col("truth").round_sig_figs(10))
        most_alike = sums.group_by("len", "truth").agg(alike=pl.len())["alike"].to_numpy().max(initial=0)
        both_repeat = 1.8 * max(rows["truth"].n_unique(), rows["level"].n_unique()) <= rows.height
        return bool(most_alike > max(1, levels.height / 2)) or (both_repeat and rows.n_unique() >= 0.95 * rows.height)
