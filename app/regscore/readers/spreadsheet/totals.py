"""Rows that sum up other rows. One of them scored as data makes any model's R² look near perfect.

A row that is both labelled as a total and equal to one is left out, with a note. On one of the two
signs alone, the table is refused where chance is no likely explanation, and otherwise the row is
scored, with a note.

Values come as a matrix whose first axis is the scored columns, so `values[:, 0]` is the first row.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, option, sentences
from regscore.core.phrases import counted
from regscore.readers.spreadsheet.column_sums import ColumnSums, may_match_by_chance, rounds_to
from regscore.readers.spreadsheet.skipped_rows import RowCount
from regscore.readers.spreadsheet.summary_labels import names_a_summary, names_a_total
from regscore.readers.tables.batch import Batch, RowNumbers

_MOST_ROWS_OF_STATISTICS = 10
_HOW_TO_KEEP = Message("If every row is real data, use {}.", option("totals", "keep"))


class TotalsWatch:
    """Follows a table's batches, in order."""

    def __init__(self, n_scored_columns: int) -> None:
        self._seen = ColumnSums(n_scored_columns)
        # A subtotal covers the rows since the last labelled row.
        self._sums_at_last_label = np.zeros(n_scored_columns)
        self._counts_at_last_label = np.zeros(n_scored_columns)
        # Labelled rows that were left out, and those that were scored.
        self._dropped = RowCount()
        self._doubted = RowCount()
        self._ignored_columns: set[str] = set()

    def without_totals(
        self, batch: Batch, label_columns: Sequence[pl.Series], *, is_last: bool
    ) -> Batch:
        if not len(batch.rows):
            return batch
        values = np.stack([batch.numbers[at] for at in batch.selection.scored])
        with np.errstate(all="ignore"):
            is_labelled = self._labelled_rows(label_columns, values, is_last)
            if is_labelled.any() and self._confirm_totals(values, is_labelled, batch.rows):
                batch = batch.select(~is_labelled)
                values = values[:, ~is_labelled]
            if len(batch.rows):
                self._seen.add(values, batch.rows)
        return batch

    def finish(self) -> list[Note]:
        """Refuses or notes what only the whole table shows."""
        with np.errstate(all="ignore"):
            self._refuse_unlabelled_total()
            doubt = self._gravest_doubt()
        notes = []
        if self._dropped.count:
            left_out = (
                f"Left out {counted(self._dropped.count, 'row')} of totals or means, "
                f"starting at row {self._dropped.first_row}."
            )
            notes.append(Note(NoteCode.TOTALS_ROW_SKIPPED, sentences(left_out, _HOW_TO_KEEP)))
        if doubt:
            way_out = "It was scored as data: remove it if it is a totals row."
            notes.append(
                Note(NoteCode.POSSIBLE_TOTALS_ROW, sentences(doubt, way_out, _HOW_TO_KEEP))
            )
        return notes

    def _labelled_rows(
        self, label_columns: Sequence[pl.Series], values: Floats, is_last: bool
    ) -> Mask:
        """Which rows are labelled as summaries of others."""
        is_first = self._seen.first is None
        is_labelled = np.zeros(values.shape[1], np.bool_)
        for cells in label_columns:
            if cells.name in self._ignored_columns:
                continue
            found = names_a_summary(cells).to_numpy()
            if is_first and found.all():
                # A column that says "mean" in every row from the top describes the data.
                self._ignored_columns.add(cells.name)
            else:
                is_labelled |= found
        if not is_labelled.any() or self._dropped.count or self._doubted.count:
            return is_labelled

        # Amid the data, SD is a state and Max a name. Statistics stand at an end, or with totals.
        of_rows_with_values = is_labelled[_has_values(values)]
        is_at_top = is_first and of_rows_with_values[:1].any()
        is_at_bottom = is_last and of_rows_with_values[-1:].any()
        has_total = any(names_a_total(cells.filter(is_labelled)).any() for cells in label_columns)
        if is_at_top or is_at_bottom or has_total:
            return is_labelled
        return np.zeros_like(is_labelled)

    def _confirm_totals(self, values: Floats, is_labelled: Mask, rows: RowNumbers) -> bool:
        """Whether the labelled rows are all totals. Refuses a table in which only some are."""
        indices = np.flatnonzero(is_labelled)
        is_total = self._equal_sums_or_means(values, is_labelled)
        if is_total.all() and not self._doubted.count:
            self._dropped.add(rows[indices[0]], len(indices))
            return True

        first_mismatch = indices[is_total.argmin()]
        self._doubted.add(rows[first_mismatch], len(indices))
        # Among many rows of a category such as "average", a few match by chance.
        is_category = self._doubted.count > max(_MOST_ROWS_OF_STATISTICS, 2 * is_total.sum())
        if self._dropped.count or (is_total.any() and not is_category):
            cause = (
                f"The table has totals rows, and row {self._doubted.first_row} is labelled like "
                "one but is not the sum or mean of the rows above. Remove the summary rows."
            )
            raise InputError(ErrorCode.TOTALS_ROW, sentences(cause, _HOW_TO_KEEP))
        return False

    def _equal_sums_or_means(self, values: Floats, is_labelled: Mask) -> Mask:
        """For each labelled row, whether it sums up all the rows above, or those of its section."""
        indices = np.flatnonzero(is_labelled)
        is_term = np.isfinite(values) & ~is_labelled
        terms = np.where(is_term, values, 0)
        sums = self._seen.sums[:, None] + terms.cumsum(axis=1)[:, indices]
        counts = self._seen.counts[:, None] + is_term.cumsum(axis=1)[:, indices]
        section_sums = np.diff(sums, prepend=self._sums_at_last_label[:, None])
        section_counts = np.diff(counts, prepend=self._counts_at_last_label[:, None])
        self._sums_at_last_label = sums[:, -1]
        self._counts_at_last_label = counts[:, -1]

        # A row that only repeats the single row above it proves nothing.
        if not self._dropped.count and not (counts > 1).any():
            return np.zeros(len(indices), np.bool_)

        stated = values[:, indices]
        matches = (
            rounds_to(sums, stated)
            | rounds_to(sums / counts, stated)
            | rounds_to(section_sums, stated)
            | rounds_to(section_sums / section_counts, stated)
        )
        matches &= counts > 0
        matches_or_is_blank = matches | np.isnan(stated)
        is_total: Mask = matches_or_is_blank.all(axis=0) & _has_values(stated)
        return is_total

    def _refuse_unlabelled_total(self) -> None:
        seen = self._seen
        for row in seen.end_rows():
            # Numbers of both signs often add up by chance. A true total also stands out.
            is_like_a_total = seen.is_sum_of_others(row) and seen.stands_out(row)
            if is_like_a_total and not may_match_by_chance(row.values):
                cause = (
                    f"Row {row.number} equals the sum of all other rows, "
                    "so it looks like a totals row. Remove it."
                )
                raise InputError(ErrorCode.TOTALS_ROW, sentences(cause, _HOW_TO_KEEP))

    def _gravest_doubt(self) -> str | None:
        """A sentence on a row that was scored, though it may be a total."""
        if self._doubted.count:
            n_others = self._doubted.count - 1
            others = f", like {counted(n_others, 'more row')}" if n_others else ""
            return f"Row {self._doubted.first_row} is labelled as a total or a mean{others}."

        seen = self._seen
        if seen.subtotal_row is not None:
            return f"Row {seen.subtotal_row} equals the sum of the rows above it."
        end_rows = seen.end_rows()
        if not end_rows:
            return None
        last = end_rows[0]
        if seen.is_mean_of_others(last) and not may_match_by_chance(last.values):
            return f"Row {last.number} equals the mean of the rows above it."
        for row in end_rows:
            is_unlikely_last_row = row.number == last.number and not may_match_by_chance(row.values)
            if seen.is_sum_of_others(row) and (seen.stands_out(row) or is_unlikely_last_row):
                return f"Row {row.number} equals the sum of all other rows."
        return None


def _has_values(values: Floats) -> Mask:
    """Which rows have a value in any scored column."""
    has_value: Mask = np.logical_or.reduce(~np.isnan(values), axis=0)
    return has_value
