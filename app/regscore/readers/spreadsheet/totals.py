"""Rows that sum up other rows. One of them scored as data makes any model's R² look near perfect.

A row that is both labelled as a total and equal to one is left out, with a note. On one of the two
signs alone it is a doubt, unless chance is a likely explanation.

Values come as a matrix whose first axis is the scored columns, so `values[:, 0]` is the first row.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from regscore.core.codes import DoubtCode, ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.doubts import Doubt
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, Wording, option, sentences
from regscore.core.phrases import counted, quoted
from regscore.readers.spreadsheet.column_sums import (
    LARGEST_RATING,
    ColumnSums,
    may_match_by_chance,
    rounds_to,
)
from regscore.readers.spreadsheet.labelled_rows import MOST_ROWS_OF_STATISTICS, LabelledRows
from regscore.readers.spreadsheet.skipped_rows import RowCount
from regscore.readers.spreadsheet.summary_labels import names_a_summary, names_a_total
from regscore.readers.tables.batch import Batch, RowNumbers, rows_where
from regscore.readers.tables.selection import Selection

_LONGEST_RULE = 100  # characters of a `where` rule that a doubt suggests
_HOW_TO_KEEP = Message("If every row is real data, use {}.", option("totals", "keep"))


class TotalsWatch:
    """Follows a table's batches, in order."""

    def __init__(self, selection: Selection) -> None:
        n_scored_columns = len(selection.scored)
        self._names = selection.names
        self._seen = ColumnSums(n_scored_columns)
        # A subtotal covers the rows since the last labelled row.
        self._sums_at_last_label = np.zeros(n_scored_columns)
        self._counts_at_last_label = np.zeros(n_scored_columns)
        # Labelled rows that were left out, and those that were scored since some were no totals.
        self._dropped = RowCount()
        self._mismatched = RowCount()
        self._ignored_columns: set[str] = set()
        self._labelled = LabelledRows(n_scored_columns)
        self._ruled_out: set[int] = set()  # those of the rows in doubt that `where` leaves out

    def without_totals(
        self, batch: Batch, labels: dict[int, pl.Series], kept: Mask, *, is_last: bool
    ) -> Batch:
        """The batch without its rows of totals.

        `labels` are the columns in which a total may be labelled, by position. `kept` are the rows
        that satisfy the rules, which the caller applies afterwards.
        """
        if not len(batch.rows):
            return batch
        values = np.stack([batch.numbers[at] for at in batch.selection.scored])
        with np.errstate(all="ignore"):
            is_labelled = self._labelled_rows(list(labels.values()), values, is_last)
            if is_labelled.any() and self._confirm_totals(values, is_labelled, batch.rows, is_last):
                batch = batch.select(~is_labelled)
                values = values[:, ~is_labelled]
                kept = kept[~is_labelled]
                is_labelled = np.zeros(len(kept), np.bool_)
            if len(batch.rows):
                self._seen.add(values, batch.rows)
                scored = values if kept.all() else np.where(kept, values, np.nan)
                self._labelled.add(scored, batch.rows, is_labelled, labels)
                self._remember_ruled_out(rows_where(batch.rows, ~kept))
        return batch

    def _remember_ruled_out(self, rows: RowNumbers) -> None:
        ends = [row.number for row in (self._seen.first, self._seen.last) if row is not None]
        in_doubt = [*ends, self._seen.subtotal_row or 0]  # No row has the number 0.
        self._ruled_out.update(number for number in in_doubt if number in rows)

    def finish(self) -> list[Note]:
        """Refuses or notes what only the whole table shows."""
        with np.errstate(all="ignore"):
            self._refuse_unlabelled_total()
            doubt = self._doubt_on_label() or self._doubt_on_numbers()
        notes: list[Note] = []
        if self._dropped.count:
            left_out = (
                f"Left out {counted(self._dropped.count, 'row')} of totals or means, "
                f"starting at row {self._dropped.first_row}."
            )
            notes.append(Note(NoteCode.TOTALS_ROW_SKIPPED, sentences(left_out, _HOW_TO_KEEP)))
        if doubt is not None:
            notes.append(doubt)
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
        if not is_labelled.any() or self._dropped.count or self._mismatched.count:
            return is_labelled

        # Amid the data, SD is a state and Max a name. Statistics stand at an end, or with totals.
        of_rows_with_values = is_labelled[_has_values(values)]
        is_at_top = is_first and of_rows_with_values[:1].any()
        is_at_bottom = is_last and of_rows_with_values[-1:].any()
        has_total = any(names_a_total(cells.filter(is_labelled)).any() for cells in label_columns)
        if is_at_top or is_at_bottom or has_total:
            return is_labelled
        return np.zeros_like(is_labelled)

    def _confirm_totals(
        self, values: Floats, is_labelled: Mask, rows: RowNumbers, is_last: bool
    ) -> bool:
        """Whether a batch's labelled rows are all totals, and so are to be left out.

        It counts them as dropped or as mismatched, and refuses a table with rows of both kinds.
        """
        indices = np.flatnonzero(is_labelled)
        is_total = self._find_totals(values, is_labelled, is_last)
        if is_total.all() and not self._mismatched.count:
            self._dropped.add(rows[indices[0]], len(indices))
            return True

        first_mismatch = indices[is_total.argmin()]
        self._mismatched.add(rows[first_mismatch], len(indices))
        self._refuse_mixed_labels(n_totals=int(is_total.sum()))
        return False

    def _find_totals(self, values: Floats, is_labelled: Mask, is_last: bool) -> Mask:
        """Which of the labelled rows are totals. None is, if chance could explain every match."""
        is_match, is_sum = self._equal_sums_or_means(values, is_labelled)

        # Amid small whole numbers, a row that is called average often equals the rounded mean.
        stated = values[:, is_labelled]
        is_large = (np.abs(stated) > LARGEST_RATING).any(axis=0)
        is_beyond_chance = (is_sum & is_large) | _all_fractions(stated)
        has_a_sure_total = self._dropped.count > 0 or is_beyond_chance[is_match].any()

        # A match is also believed where totals usually stand: below all the data, or at the end of
        # each section, the table's last section included.
        is_at_bottom = is_last and not _has_data_below_first_label(values, is_labelled)
        ends_sections = is_last and is_labelled[-1] and is_match.all()

        if has_a_sure_total or is_at_bottom or ends_sections:
            return is_match
        return np.zeros_like(is_match)

    def _refuse_mixed_labels(self, n_totals: int) -> None:
        """Refuses a table with totals, once a labelled row has turned out to be none.

        `n_totals` counts the totals of this batch. Those of earlier batches have been dropped.
        """
        # Among many rows of a category such as "average", a few match by chance. The label is
        # taken for a category if it has many rows, and under half of them match.
        is_category = self._mismatched.count > max(MOST_ROWS_OF_STATISTICS, 2 * n_totals)
        has_totals = self._dropped.count > 0 or (n_totals > 0 and not is_category)
        if has_totals:
            cause = (
                f"The table has totals rows, and row {self._mismatched.first_row} is labelled like "
                "one but is not the sum or mean of the rows above. Remove the summary rows."
            )
            raise InputError(ErrorCode.TOTALS_ROW, sentences(cause, _HOW_TO_KEEP))

    def _equal_sums_or_means(self, values: Floats, is_labelled: Mask) -> tuple[Mask, Mask]:
        """Two masks of the labelled rows: which equal a sum or a mean, and which equal a sum.

        A row may sum up all the rows above it, or those of its section, which starts after the last
        labelled row. This moves the start of the section on, so call it once for each batch.
        """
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
            return np.zeros(len(indices), np.bool_), np.zeros(len(indices), np.bool_)

        stated = values[:, indices]
        as_sum = rounds_to(sums, stated) | rounds_to(section_sums, stated)
        means = sums / counts
        section_means = section_sums / section_counts
        as_mean = rounds_to(means, stated) | rounds_to(section_means, stated)
        is_blank = np.isnan(stated)
        matches = (as_sum | as_mean) & (counts > 0)
        is_match = (matches | is_blank).all(axis=0) & _has_values(stated)
        is_sum = ((as_sum & (section_counts != 1)) | is_blank).all(axis=0)
        return is_match, is_sum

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

    def _doubt_on_label(self) -> Doubt | None:
        row = self._labelled.doubted()
        if row is None:
            return None
        cause = Message(
            "Row {} is labelled {}, but is not the sum or the mean of the rows above.",
            row.number,
            quoted(row.label),
        )
        rule = f"{self._names[row.position]}!={row.label}"
        if not self._names[row.position] or not rule.isprintable() or len(rule) > _LONGEST_RULE:
            return _doubt(cause)
        way_out = Message("Remove it, or leave it out with {}.", option("where", rule))
        return Doubt(DoubtCode.POSSIBLE_TOTALS_ROW, cause, way_out)

    def _doubt_on_numbers(self) -> Doubt | None:
        for number, sign in self._signs_in_numbers():
            if number not in self._ruled_out:
                return _doubt(f"Row {number} {sign}.")
        return None

    def _signs_in_numbers(self) -> Iterator[tuple[int, str]]:
        """The rows whose numbers look like a total: each row's number, and the sign in words."""
        seen = self._seen
        end_rows = [row for row in seen.end_rows() if not may_match_by_chance(row.values)]
        for row in end_rows:
            if seen.is_roughly_sum_of_others(row):
                yield row.number, "is far larger than any other row, and about their sum"
        if len(seen.sums) < 2:  # With one scored column, a row is often near a sum or a mean.
            return
        if seen.subtotal_row is not None:
            yield seen.subtotal_row, "equals the sum of the rows above it"
        if seen.first is not None and seen.first_is_subtotal:
            yield seen.first.number, "equals the sum of the next rows, as a pivot table's groups do"
        for row in end_rows:
            if row is seen.last and seen.is_mean_of_others(row) and _all_fractions(row.values):
                yield row.number, "equals the mean of the rows above it"
            if row is seen.last and seen.is_sum_of_others(row):
                yield row.number, "equals the sum of all other rows"


def _doubt(cause: Wording) -> Doubt:
    return Doubt(DoubtCode.POSSIBLE_TOTALS_ROW, cause, "Remove it if it sums up other rows.")


def _has_data_below_first_label(values: Floats, is_labelled: Mask) -> bool:
    """Whether a row with values and with no label comes after the first labelled row."""
    is_data = _has_values(values) & ~is_labelled
    first_label = int(is_labelled.argmax())
    return bool(is_data[first_label:].any())


def _all_fractions(values: Floats) -> Mask:
    """Which rows have no whole number."""
    has_none: Mask = (values % 1 != 0).all(axis=0)
    return has_none


def _has_values(values: Floats) -> Mask:
    """Which rows have a value in any scored column."""
    has_value: Mask = np.logical_or.reduce(~np.isnan(values), axis=0)
    return has_value
