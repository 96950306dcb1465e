"""Rows that sum up other rows. One of them scored as data makes any model's R² look near perfect.

A row that is both labelled as a total and equal to one is left out, with a note. On one of the two signs alone,
the table is refused where chance is no likely explanation, and otherwise the row is scored, with a note.
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.errors import InputError
from regscore.core.messages import Note, option
from regscore.core.phrases import counted
from regscore.readers.tables.table import Batch, RowNumbers

_WORDS = (
    "(sub|grand|sous|sotto)?-?tota(l|ls|le|les|li|al|lt|ux)|sum|summe|somme|suma|summa|soma|somma|gesamt|insgesamt|"
    "(gesamt|zwischen)(summe|ergebnis)|ergebnis|overall|mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|"
    "média|gemiddelde|razem|ogółem|celkem|összesen|yhteensä|toplam|jumlah|tổng|итого?|всего|сумма|среднее|разом|"
    "σύνολο|المجموع|الإجمالي|कुल|รวม|[合总總小][计計和]|汇总|集計|平均[值値]?|합계|총계|소계|평균"
)
_TOTAL_LABEL = rf"(?i)^\W*(({_WORDS})(\W+\w+){{0,2}}|(\w+\W+){{1,3}}({_WORDS}))\W*$"
_STATISTIC_LABEL = r"(?i)^\W*(all|count|min|max|median|std|stdev|sd|std\.? ?dev|variance|mae|mse|rmse|mape|r2|r²)\W*$"
_SUMMARY_LABEL = f"{_TOTAL_LABEL}|{_STATISTIC_LABEL}"
# A total is often worked out before its rows are rounded for display.
_TOLERANCE = 1e-3
_FEWEST_ROWS_SUMMED = 3
_LARGEST_RATING = 10
_KEEP = f"If every row is real data, use {option('totals', 'keep')}."


def names_a_summary(cells: pl.Series) -> pl.Series:
    return cells.str.contains(_SUMMARY_LABEL).fill_null(False)


class TotalsWatch:
    """Follows a table's batches in order. Arrays here have one row for each scored column."""

    def __init__(self, columns: int) -> None:
        self._sum, self._count = np.zeros(columns), np.zeros(columns)
        self._sum_at_label, self._count_at_label = np.zeros(columns), np.zeros(columns)
        self._ends: list[tuple[int, Floats]] = []  # The first and the last row with nothing missing.
        self._low, self._high = np.full(columns, np.inf), np.full(columns, -np.inf)  # Of the rows between those.
        self._dropped, self._first_dropped = 0, 0
        self._doubted, self._first_doubted = 0, 0
        self._running_total_at = 0
        self._ignored_columns: set[str] = set()

    def without_totals(self, batch: Batch, label_columns: Sequence[pl.Series], *, is_last: bool) -> Batch:
        if not len(batch.rows):
            return batch
        with np.errstate(all="ignore"):
            values = np.stack([batch.numbers[position] for position in batch.selection.scored])
            labelled = self._labelled(label_columns, values, is_last)
            if labelled.any() and self._confirm_totals(values, labelled, batch):
                batch, values = batch.select(~labelled), values[:, ~labelled]
            if len(batch.rows):
                self._follow(values, batch.rows)
        return batch

    def finish(self) -> list[Note]:
        """Refuse or note what only the whole table shows."""
        notes = []
        if self._dropped:
            rows = f"{counted(self._dropped, 'row')} of totals or means"
            notes.append(
                Note(NoteCode.TOTALS_ROW_SKIPPED, f"Left out {rows}, starting at row {self._first_dropped}. {_KEEP}")
            )
        with np.errstate(all="ignore"):
            doubt = self._find_doubtful_row()
        if doubt:
            message = f"{doubt} It was scored as data: remove it if it is a totals row. {_KEEP}"
            notes.append(Note(NoteCode.POSSIBLE_TOTALS_ROW, message))
        return notes

    def _labelled(self, label_columns: Sequence[pl.Series], values: Floats, is_last: bool) -> Mask:
        labelled = np.zeros(values.shape[1], dtype=np.bool_)
        for cells in label_columns:
            if cells.name not in self._ignored_columns:
                found = names_a_summary(cells).to_numpy()
                # A column that says "mean" in every row from the top describes the data.
                if found.all() and not self._ends:
                    self._ignored_columns.add(cells.name)
                else:
                    labelled |= found
        if not labelled.any() or self._dropped or self._doubted:
            return labelled
        # Amid the data, SD is a state and Max a name. Statistics stand at an end of a table, or with totals.
        scored = labelled[~np.isnan(values).all(axis=0)]
        at_an_end = (not self._ends and scored[:1].any()) or (is_last and scored[-1:].any())
        with_totals = any(cells.filter(labelled).str.contains(_TOTAL_LABEL).any() for cells in label_columns)
        return labelled & bool(at_an_end or with_totals)

    def _confirm_totals(self, values: Floats, labelled: Mask, batch: Batch) -> bool:
        """Whether each labelled row is a sum or a mean of rows above. Refuses a table in which only some are."""
        at = np.flatnonzero(labelled)
        summed = np.isfinite(values) & ~labelled
        sums = self._sum[:, None] + np.where(summed, values, 0).cumsum(axis=1)[:, at]
        counts = self._count[:, None] + summed.cumsum(axis=1)[:, at]
        section_sums = np.diff(sums, prepend=self._sum_at_label[:, None])
        section_counts = np.diff(counts, prepend=self._count_at_label[:, None])
        self._sum_at_label, self._count_at_label = sums[:, -1], counts[:, -1]
        stated = values[:, at]
        fits = [_rounds_to(each, stated) for each in (sums, sums / counts, section_sums, section_sums / section_counts)]
        matched = (reduce(or_, fits) & (counts > 0) | np.isnan(stated)).all(axis=0) & ~np.isnan(stated).all(axis=0)
        # A row that only repeats the single row above it proves nothing.
        matched &= bool(self._dropped) or (counts > 1).any()
        if matched.all() and not self._doubted:
            self._first_dropped = self._first_dropped or batch.rows[at[0]]
            self._dropped += len(at)
            return True
        self._first_doubted = self._first_doubted or batch.rows[at[matched.argmin()]]
        self._doubted += len(at)
        # Among many rows of a category such as "average", a few match by chance.
        if self._dropped or (matched.any() and self._doubted <= max(10, 2 * matched.sum())):
            cause = f"row {self._first_doubted} is labelled like one but is not the sum or mean of the rows above"
            raise InputError(
                ErrorCode.TOTALS_ROW, f"The table has totals rows, and {cause}. Remove the summary rows. {_KEEP}"
            )
        return False

    def _follow(self, values: Floats, rows: RowNumbers) -> None:
        finite = np.isfinite(values)
        whole = np.logical_and.reduce(finite)
        self._sum = self._sum + values.sum(axis=1, where=finite)
        self._count = self._count + np.count_nonzero(finite, axis=1)
        if not whole.any():
            return
        if not self._ends:
            self._running_total_at = _first_running_total(np.where(finite, values, 0), rows)
        first, last = whole.argmax(), len(whole) - 1 - whole[::-1].argmax()
        inner = values[:, first + 1 : last]
        self._low = np.fmin(self._low, np.fmin.reduce(inner, axis=1, initial=np.inf))
        self._high = np.fmax(self._high, np.fmax.reduce(inner, axis=1, initial=-np.inf))
        self._ends = [self._ends[0] if self._ends else (rows[first], values[:, first]), (rows[last], values[:, last])]

    def _find_doubtful_row(self) -> str | None:
        ends = self._ends[::-1] if self._count.min(initial=np.inf) > _FEWEST_ROWS_SUMMED else []
        sums = [(row, stated) for row, stated in ends if stated.all() and _close(self._sum - stated, stated).all()]
        doubt = None
        for row, stated in sums:
            # Numbers of both signs often add up by chance. A true total also stands out.
            stands_out = (np.abs(stated) > np.fmax(-self._low, self._high)).any()
            if stands_out and _is_telling(stated):
                cause = f"Row {row} equals the sum of all other rows, so it looks like a totals row."
                raise InputError(ErrorCode.TOTALS_ROW, f"{cause} Remove it. {_KEEP}")
            if stands_out or (_is_telling(stated) and row == ends[0][0]):
                doubt = doubt or f"Row {row} equals the sum of all other rows."
        if self._doubted:
            others = f", like {counted(self._doubted - 1, 'more row')}" if self._doubted > 1 else ""
            return f"Row {self._first_doubted} is labelled as a total or a mean{others}."
        if self._running_total_at:
            return f"Row {self._running_total_at} equals the sum of the rows above it."
        if ends and self._is_mean(ends[0][1]):
            return f"Row {ends[0][0]} equals the mean of the rows above it."
        return doubt

    def _is_mean(self, stated: Floats) -> bool:
        mean = (self._sum - stated) / (self._count - 1)
        is_near = np.abs(mean - stated) < _TOLERANCE * (self._high - self._low)
        return _is_telling(stated) and bool((_rounds_to(mean, stated) & is_near).all())


def _first_running_total(values: Floats, rows: RowNumbers) -> int:
    """The first subtotal, whatever its label: the number of a row that equals the sum of those above, or 0."""
    equal = (_close(values.cumsum(axis=1) - values, values) & (values != 0)).all(axis=0)
    for index in np.flatnonzero(equal)[:_FEWEST_ROWS_SUMMED]:
        stated = values[:, index]
        # 10 + 20 = 30 is no sign of anything, and a running sum of both signs passes through many values.
        sums_enough = index >= _FEWEST_ROWS_SUMMED or (index == 2 and (stated % 1).any())
        if sums_enough and _is_telling(stated) and (np.abs(stated) > np.abs(values[:, :index]).max(axis=1)).any():
            return int(rows[index])
    return 0


def _is_telling(stated: Floats) -> bool:
    """Ratings and small counts often equal a sum or a mean by chance."""
    return bool((stated % 1).any() or (np.abs(stated) > _LARGEST_RATING).any())


def _close(expected: Floats, stated: Floats) -> Mask:
    close: Mask = np.abs(expected - stated) <= _TOLERANCE * np.abs(expected)
    return close & np.isfinite(expected)


def _rounds_to(expected: Floats, stated: Floats) -> Mask:
    rounded = [(expected.round(digits) == stated) & (stated != 0) for digits in range(4)]
    return reduce(or_, rounded, _close(expected, stated))
