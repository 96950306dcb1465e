"""Several table files that hold the rows of one table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from regscore.core.codes import DoubtCode, ErrorCode, NoteCode
from regscore.core.codes.base import Code
from regscore.core.doubts import Doubt, note_opening_with
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, option, route
from regscore.core.phrases import listed, shortened
from regscore.readers.decoding import READERS, refusing_faults, unpacked_unless_text
from regscore.readers.local_files import DataFile, in_file, naming_file
from regscore.readers.logs.columns import LogColumns
from regscore.readers.logs.records import Records
from regscore.readers.logs.survey import survey
from regscore.readers.reading import read_header, read_table, suppress_empty_table
from regscore.readers.stacking import stacked
from regscore.readers.tables.headers import has_every_column
from regscore.readers.tables.names import MissingColumnError
from regscore.readers.tables.query import TableQuery
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.rules import empty_table, parse_rules
from regscore.readers.tables.table import Table
from regscore.schemas.limits import NO_LIMITS

_MOST_NOTES_OF_A_KIND = 20


@dataclass(frozen=True)
class TableFiles:
    """A `TableSource` that holds all the files' rows in memory at once."""

    files: Sequence[DataFile]

    def header(self, query: TableQuery) -> list[str]:
        """The column names of the first file that has any.

        A log may first show a column in any file. So its files are read on until the query's
        columns have all been seen.
        """
        names: list[str] = []
        for path, job in _separate_jobs(self.files, query):
            with naming_file(path):
                names = list(dict.fromkeys([*names, *read_header(job)]))
            if names and (not job.may_nest or has_every_column(names, query)):
                break
        return names

    def read(self, query: TableQuery) -> Table:
        tables = []
        notes = []
        for path, job in jobs_of(self.files, query):
            table = None
            with naming_file(path), suppress_empty_table():
                table = read_table(job)
            if table is None:
                notes.append(empty_file_note(path, query))
            else:
                tables.append((path, table))
                notes += notes_of(path, table.notes)
        if not tables:
            raise all_files_empty(query)
        return stacked(tables, notes)


def jobs_of(files: Sequence[DataFile], query: TableQuery) -> list[tuple[Path, ReadJob]]:
    """Each file's path, and the job that reads it. The files of a log get the same columns."""
    separate = _separate_jobs(files, query)
    shared = _shared_log_columns([job for _, job in separate])
    jobs = []
    for path, job in separate:
        if job.may_nest:
            job = replace(job, log_columns=shared)
        jobs.append((path, job))
    return jobs


def _separate_jobs(files: Sequence[DataFile], query: TableQuery) -> list[tuple[Path, ReadJob]]:
    """Each file's path, and a job that reads it as if it were alone. Refuses a pipe."""
    for path, _ in files:
        if not path.is_file():
            message = Message(
                "Only table files on disk can be pooled, not pipes. "
                "Give it alone to {}, and the summaries to {}.",
                route("summarize"),
                route("merge"),
            )
            raise in_file(path, InputError(ErrorCode.NOT_A_TABLE, message))
    return [
        (path, ReadJob.of(query, path, table_format, NO_LIMITS)) for path, table_format in files
    ]


def _shared_log_columns(jobs: Sequence[ReadJob]) -> LogColumns | None:
    """The columns of files that are one log, or None if each file is to find its own.

    One file of a log may hold nothing but errors, and would find no columns on its own.
    """
    logs = [job for job in jobs if job.may_nest]
    if not logs or len(jobs) == 1:
        return None
    try:
        columns = survey(_records_of(logs), logs[0])
    except MissingColumnError:
        is_one_text_log = all(job.is_text and job.may_nest for job in jobs)
        if is_one_text_log:
            raise
        return None
    except InputError:
        return None  # It is refused with the name of its file, when that is read.
    if columns.are_flat and columns.is_settled:
        return None
    return columns


def _records_of(logs: Sequence[ReadJob]) -> Iterator[Records]:
    for job in logs:
        # A file's own fault is refused, with its name, when it is read.
        with suppress(InputError), refusing_faults(job):
            yield from READERS[job.table_format].chunks(unpacked_unless_text(job.checked()))


def all_files_empty(query: TableQuery) -> InputError:
    return empty_table(query.options, "None of the files has a row of data.")


def empty_file_note(path: Path, query: TableQuery) -> Note:
    # A rule such as one on the day leaves most files of a log empty. This note names no file, so
    # that a reply has it only once.
    if rules := parse_rules(query.options):
        message = Message("Some files have no rows that {} keeps.", option(rules[-1].field))
        return Note(NoteCode.EMPTY_FILE, message)
    return _has_no_rows(path)


def _has_no_rows(path: Path) -> Note:
    return Note(NoteCode.EMPTY_FILE, Message("{} has no rows.", shortened(path.name)))


def notes_of(path: Path, notes: Sequence[Note]) -> list[Note]:
    """The notes, each opening with the name of their file."""
    return [note_opening_with(shortened(path.name), note) for note in notes]


def doubts_on_repeated_files(files: Sequence[DataFile], notes: Sequence[Note]) -> list[Doubt]:
    """A doubt if a file is named more than once, unless it has no rows.

    `notes` are those from reading the files. They tell which files had no rows.
    """
    counts = Counter(file.path.resolve() for file in files)
    named_again = [path for path, count in counts.items() if count > 1]
    repeated = [path.name for path in named_again if _has_no_rows(path) not in notes]
    if not repeated:
        return []
    message = Message(
        "The rows of a file count each time that it is named, and these are named again: {}.",
        listed(repeated),
    )
    return [Doubt(DoubtCode.REPEATED_FILE, message, "Name each file once, or only its folder.")]


def condensed_notes(notes: Sequence[Note]) -> list[Note]:
    """Each note once, and only the first few of a kind: a folder may have thousands of files."""
    counts: Counter[Code] = Counter()
    kept = []
    for note in dict.fromkeys(notes):
        counts[note.code] += 1
        if counts[note.code] <= _MOST_NOTES_OF_A_KIND:
            kept.append(note)
    for code, count in counts.items():
        n_more = count - _MOST_NOTES_OF_A_KIND
        if n_more > 0:
            kept.append(Note(code, f"There are {n_more:,} more notes of this kind."))
    return kept
