"""Notices a table with a row for each quantile or draw, where no option says that it is one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import DoubtCode
from regscore.core.data.arrays import Floats
from regscore.core.doubts import Doubt
from regscore.core.messages import Message, option
from regscore.core.phrases import quoted
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.names import as_word

_NAME_OF_PARTS = re.compile(
    r"(\.?(quantile|percentile|sample|draw|(ensemble_)?member|ensemble|sim(ulation)?|trajectory"
    r"|reali[sz]ation|path)|\.rep)s?_?(level|id|idx|index|number|no)?|output_type_id"
)
# These name many other things, so they are a sign only if the column's cells could be levels.
_VAGUE_NAME = re.compile(r"q|prob(ability)?|tau|alpha|level|pct|stat(istic)?|variable")
_LEVEL = r"(?i)^[pq]?_?([\d.]+) ?%?$"  # 0.1, 10%, p10 and q0.1
_ROWS_LOOKED_AT_CLOSELY = 20_000
_MOST_LEVELS = 10_000
_ID_HASHES = 2**24  # few enough that a sum of hashes is exact as a float
# What `_is_a_grid` asks of the pairs of a case and a level.
_FEWEST_REPEATS = 1.8  # how often each case and each level comes, on average
_LEAST_SHARE_DISTINCT = 0.95  # of the rows
_LEAST_SHARE_FILLED = 0.6  # of all the pairs that could be made


def is_named_like_levels(column: str) -> bool:
    word = as_word(column)
    return bool(_NAME_OF_PARTS.fullmatch(word) or _VAGUE_NAME.fullmatch(word))


def watch_for_long_format(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Passes the batches on. If the table seems long, adds one with no rows and a doubt."""
    tallies: dict[tuple[int, str], _LevelTally] = defaultdict(_LevelTally)
    for batch in batches:
        check_cancelled()
        for position in batch.labels.keys() & set(batch.selection.watched):
            for role, cases in _cases(batch):
                rows = pl.DataFrame({"level": batch.labels[position], "case": cases})
                tallies[position, role].add(rows.drop_nans("case"))
        yield batch

    for (position, role), tally in tallies.items():
        name = batch.selection.names[position]
        if _VAGUE_NAME.fullmatch(as_word(name)) and not tally.could_be_quantiles():
            continue
        if tally.shows_long_format(cases_are_ids=role == "id"):
            no_rows = batch.select(np.zeros(len(batch.rows), bool))
            yield replace(no_rows, notes=[_doubt(name)])
            return


def _cases(batch: Batch) -> Iterator[tuple[str, Floats]]:
    """What a long table repeats under each level, by role: the truth, and a hash of the id."""
    roles = batch.selection.roles
    if "y_true" in roles:
        yield "y_true", batch.numbers[roles["y_true"][0]]
    if "id" in roles:
        ids = pl.DataFrame({str(position): batch.labels[position] for position in roles["id"]})
        yield "id", (ids.hash_rows() % _ID_HASHES).cast(pl.Float64).to_numpy()


def _doubt(column: str) -> Doubt:
    message = Message(
        "The same cases come again for each value of {}, as in a file with a row for each quantile "
        "or draw. Those are no point forecasts.",
        quoted(column),
    )
    way_out = Message(
        "Use {} or {}, and name the columns that tell forecasts apart as {}.",
        option("quantile_level", column),
        option("sample_id", column),
        option("id"),
    )
    return Doubt(DoubtCode.POSSIBLE_LONG_FORMAT, message, way_out)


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

    def could_be_quantiles(self) -> bool:
        """Whether the column's values, as fractions or percents, lie on both sides of 0.5."""
        if self._totals.is_empty():
            return False
        texts = self._totals["level"].cast(pl.String).str.replace(",", ".")
        levels = texts.str.extract(_LEVEL).cast(pl.Float64, strict=False).drop_nulls()
        if (levels > 1).any():
            levels /= 100
        return levels.is_between(0, 1).all() and (levels < 0.5).any() and (levels > 0.5).any()

    def shows_long_format(self, *, cases_are_ids: bool) -> bool:
        if self._first_rows is None or self._totals.height < 2:
            return False
        return self._most_levels_are_alike() or _is_a_grid(self._first_rows, cases_are_ids)

    def _most_levels_are_alike(self) -> bool:
        """Levels with the same count and the same sum have the very same cases."""
        # Levels with a single row, or with a sum of 0, would be alike by chance.
        informative = self._totals.filter(pl.col("len") > 1, pl.col("case") != 0)
        rounded = informative.select("len", pl.col("case").round_sig_figs(10))
        n_alike = rounded.group_by("len", "case").agg(alike=pl.len())["alike"].to_numpy()
        return bool(n_alike.max(initial=0) > max(1, self._totals.height / 2))


def _is_a_grid(rows: pl.DataFrame, cases_are_ids: bool) -> bool:
    """Whether each case comes under several levels, and once under each."""
    n_pairs = rows.n_unique()
    n_cases = rows["case"].n_unique()
    n_levels = rows["level"].n_unique()
    if n_pairs < _FEWEST_REPEATS * max(n_cases, n_levels):
        return False
    if cases_are_ids:
        return True
    # Rounded truths repeat by chance, but then they leave most of the grid empty.
    pairs_come_once = n_pairs >= _LEAST_SHARE_DISTINCT * len(rows)
    return pairs_come_once and n_pairs >= _LEAST_SHARE_FILLED * n_cases * n_levels
