"""A local file of any size, in parts that are read piece by piece."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from regscore.readers.decoding import READERS, refusing_faults, unpacked_unless_text
from regscore.readers.formats import parquet, text
from regscore.readers.isolation import run_isolated
from regscore.readers.reading import whole_table
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.gzip_files import rough_size
from regscore.readers.tables.long_format_signs import watch_for_long_format
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.table import Table, table_of
from regscore.readers.tables.table_format import TableFormat


@dataclass(frozen=True)
class Part:
    """Some rows of a file, which any process that sees the path can read on its own."""

    path: Path
    rough_bytes: float  # its share of the work, for a progress bar
    _job: ReadJob
    _row_groups: range | None = None  # of a Parquet file
    _n_rows: int = 0  # 0 unless the file states it, as Parquet does

    def pieces(self) -> Iterator[tuple[Table, float]]:
        """Each piece as a table, with the fraction of the part that has been read so far.

        A piece may have no rows. Read them all: a totals row is refused only at the end.
        """
        is_empty_file = not self.rough_bytes and self._row_groups is None
        if is_empty_file:
            return
        job = unpacked_unless_text(self._job)
        if job.is_workbook:
            yield run_isolated(whole_table, job), 1.0
            return
        n_rows = 0
        units = None
        with refusing_faults(job):
            batches = watch_for_long_format(self._batches(job))
            for n_batches, batch in enumerate(batches, start=1):
                table = table_of([batch], job.limits, earlier_units=units)
                units = table.units
                n_rows += table.n_rows
                yield table, self._fraction_read(n_batches, n_rows)

    def _batches(self, job: ReadJob) -> Iterable[Batch]:
        if self._row_groups is not None:
            return parquet.batches(job, self._row_groups)
        batches: Iterable[Batch] = READERS[job.table_format].batches(job)
        return batches

    def _fraction_read(self, n_batches: int, n_rows: int) -> float:
        if self._n_rows:
            return n_rows / self._n_rows
        if self._job.is_text:  # Each block of the file makes one batch.
            return min(n_batches * text.BLOCK_BYTES / self.rough_bytes, 1.0)
        return 1.0


def split_table(job: ReadJob) -> list[Part]:
    """The parts of a file, in the order of their rows. Only Parquet may have more than one."""
    path = cast(Path, job.source)
    job = replace(job, source=path.absolute())
    with refusing_faults(job):
        with job.open() as file:
            is_empty = not file.read(1)
            if is_empty:
                return [Part(path, 0.0, job)]
        job = job.checked()
        if job.table_format == TableFormat.parquet and not job.is_packed:
            return _parts_of_parquet(path, job)
        return [Part(path, float(rough_size(path)), job)]


def _parts_of_parquet(path: Path, job: ReadJob) -> list[Part]:
    n_rows_by_row_groups = parquet.split(job)
    n_rows_in_file = sum(n_rows_by_row_groups.values())
    parts = []
    for row_groups, n_rows in n_rows_by_row_groups.items():
        fraction = n_rows / n_rows_in_file if n_rows_in_file else 1
        parts.append(Part(path, job.size * fraction, job, row_groups, n_rows))
    return parts
