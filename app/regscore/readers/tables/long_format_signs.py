"""Notices a table with a row for each quantile or draw, where no option says that it is one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats
from regscore.core.messages import Message, Note, option
from regscore.core.phrases import quoted
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.names import as_word

_NAME_OF_LEVELS = re.compile(
    r"\.?(quantile|percentile|sample|draw|(ensemble_)?member|ensemble|sim(ulation)?|reali[sz]ation"
    r"|trajectory|path|scenario|rep(licate)?)s?_?(level|id|idx|index|number|no)?"
    r"|q|prob(ability)?|tau|alpha|level|output_type_id"
)
_ROWS_LOOKED_AT_CLOSELY = 20_000
_MOST_LEVELS = 10_000


def is_named_like_levels(column: str) -> bool:
    return bool(_NAME_OF_LEVELS.fullmatch(as_word(column)))


def watch_for_long_format(batches: Iterable[Batch]) -> Iterator[Batch]:
    """The batches; and if the note is due, one more that has it and no rows."""
    tallies: dict[tuple[int, str], _LevelTally] = defaultdict(_LevelTally)
    for batch in batches:
        check_cancelled()
        for position in batch.labels.keys() & set(batch.selection.watched):
            for role, cases in _cases(batch):
                rows = pl.DataFrame({"level": batch.labels[position], "case": cases})
                tallies[position, role].add(rows.drop_nans("case"))
        yield batch

    for (position, role), tally in tallies.items():
        if tally.shows_long_format(cases_are_ids=role == "id"):
            no_rows = batch.select(np.zeros(len(batch.rows), bool))
            yield replace(no_rows, notes=[_note(batch.selection.names[position])])
            return


def _cases(batch: Batch) -> Iterator[tuple[str, Floats]]:
    """What a long table repeats under each level: the truth, and the ids as small numbers."""
    roles = batch.selection.roles
    if "y_true" in roles:
        yield "y_true", batch.numbers[roles["y_true"][0]]
    if "id" in roles:
        ids = pl.DataFrame({str(position): batch.labels[position] for position in roles["id"]})
        yield "id", (ids.hash_rows() % 2**24).cast(pl.Float64).to_numpy()


def _note(column: str) -> Note:
    message = Message(
        "The same cases come again for each value of {}, as in a file with a row for each quantile "
        "or draw. Those are no point forecasts: name that column as {} or {}, and the columns that "
        "tell forecasts apart as {}.",
        quoted(column),
        option("quantile_level"),
        option("sample_id"),
        option("id"),
    )
    return Note(NoteCode.POSSIBLE_LONG_FORMAT, message)


class _LevelTally:
    """The count and the sum of the cases under each value of a column, while it has few values."""

    def __init__(self) -> None:
        self._first_rows: pl.DataFrame | None = None
        self._totals = pl.DataFrame()

    def add(self, rows: pl.DataFrame) -> None:
        if self._first_rows is None:
            self._first_rows = rows.head(_ROWS_LOOKED_AT_CLOSELY)
        if max(self._first_rows["level"].n_unique(), self._totals.height) > _MOST_LEVELS:
            return
        totals = rows.group_by("level").agg(pl.len().cast(pl.Int64), pl.sum("case"))
        self._totals = pl.concat([self._totals, totals], how="diagonal").group_by("level").sum()

    def shows_long_format(self, *, cases_are_ids: bool) -> bool:
        if self._first_rows is None or self._totals.height < 2:
            return False
        return self._most_levels_are_alike() or _is_a_grid(self._first_rows, cases_are_ids)

    def _most_levels_are_alike(self) -> bool:
        """Levels with the same count and the same sum have the very same cases."""
        telling = self._totals.filter(pl.col("len") > 1, pl.col("case") != 0)
        rounded = telling.select("len", pl.col("case").round_sig_figs(10))
        n_alike = rounded.group_by("len", "case").agg(alike=pl.len())["alike"].to_numpy()
        return bool(n_alike.max(initial=0) > max(1, self._totals.height / 2))


def _is_a_grid(rows: pl.DataFrame, cases_are_ids: bool) -> bool:
    """Whether each case comes under several levels, and once under each."""
    n_pairs = rows.n_unique()
    both_repeat = n_pairs >= 1.8 * max(rows["case"].n_unique(), rows["level"].n_unique())
    return both_repeat and (cases_are_ids or n_pairs >= 0.95 * len(rows))
