"""Files and folders on this machine as a source. Tables are streamed where summaries can give the answer."""

import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.errors import InputError
from regscore.core.messages import Note, option, route
from regscore.core.phrases import listed
from regscore.pipeline import streaming
from regscore.pipeline.documents import Document, read_summaries
from regscore.pipeline.sources import Input, RouteChoice
from regscore.pipeline.tables import input_of_tables, reader_of
from regscore.readers.join.tables import Reader
from regscore.readers.many_tables import (
    DataFile,
    all_files_empty,
    in_file,
    naming_file,
    read_tables,
    without_repeats,
)
from regscore.readers.reading import Part
from regscore.readers.requests import TableRequest
from regscore.readers.tables.read_job import (
    OBJECTS_ON_LINES,
    is_gzip_name,
    open_unpacked,
    rough_size,
)
from regscore.readers.tables.table import as_feature
from regscore.readers.tables.table_format import TableFormat, format_of_file
from regscore.schemas.declaration import Route
from regscore.schemas.fields import Layout, Request
from regscore.schemas.limits import NO_LIMITS, Limits
from regscore.schemas.requests import parse_parameters, parse_request
from regscore.service.rows import no_rows_left
from regscore.service.summaries.making import summarize_rows

# One file up to this size is read whole, which gives the HTTP reply to the last digit.
_SMALL_FILE_BYTES = 8 * 2**20

# Takes the size of the work, and gives a function that is told of each piece that is done.
Progress = Callable[[float], AbstractContextManager[Callable[[float], None]]]
STANDARD_INPUT = Path("-")

# Beside one of these, some of the data files are not part of the table.
_SIGNS_OF_STALE_FILES = {"_delta_log": "a Delta table. Export it first", "_temporary": "unfinished. Let its job end"}


@dataclass(frozen=True)
class Files:
    paths: Sequence[Path]
    parameters: Mapping[str, Sequence[str]]
    file_format: str | None = None
    scheduler: str | None = None
    progress: Progress = lambda _: nullcontext(lambda _: None)
    companions: Mapping[str, Sequence[Path]] = field(default_factory=dict)  # further tables, such as the truth
    reference: Sequence[Path] = ()

    def load(self, route_of: RouteChoice, limits: Limits, *, needs_rows: bool) -> Input:
        files = find_files(self.paths, self.file_format, overrides=True)
        (first, *others), attached = files, _read_reference(self.reference)
        is_small = sum(rough_size(path) for path, _ in files if path.is_file()) <= _SMALL_FILE_BYTES
        if not (others or self.companions or self.scheduler) and (is_small or first.table_format is None):
            with naming_file(first.path):
                document = Document(_content(*first), first.table_format, self.parameters, attached=attached)
                return document.load(route_of, limits, needs_rows=True)
        asked = TableRequest.parse(route_of(self.parameters), self.parameters).with_options(attached)
        obstacle = "A report" if needs_rows else streaming.what_needs_the_rows(asked, self.companions)
        # Small data keeps the row bootstrap, as it has over HTTP.
        resamples_rows = is_small and streaming.level_of(asked) and asked.route is not Route.summarize
        if obstacle is None and (self.scheduler or not resamples_rows):
            given = self._stream(files, asked)
        elif self.scheduler is not None:
            detail = f"{obstacle} needs all the rows in one process. Leave it out, or leave out {option('scheduler')}."
            raise InputError(ErrorCode.NOT_MERGEABLE, detail)
        else:
            find = partial(find_files, stated_format=self.file_format, overrides=False)
            companions = {name: _reader(find(paths)) for name, paths in self.companions.items()}
            given = input_of_tables(asked, _reader(files), companions, limits)
        return replace(given, notes=[*without_repeats(given.notes), *_repeated_files(files)])

    def numeric_columns(self) -> list[str]:
        """Of the first table, as its first rows show them."""
        files = find_files(self.paths, self.file_format, overrides=True)[:1]
        layout = {name: values for name, values in self.parameters.items() if name in Layout.declared}
        asked = TableRequest.parse(Route.evaluate, layout).for_side({"features": ["*"]}, needs=())
        cells = next(iter(streaming.split(files, asked)[0].batches())).fields.get("features", {})
        return [name for name, each in cells.items() if isinstance(as_feature(each, asked.layout.decimal), np.ndarray)]

    def _stream(self, files: Sequence[DataFile], asked: TableRequest) -> Input:
        of_summaries = streaming.summary_request(asked)
        parts = streaming.split(files, of_summaries)
        streamed = self._summarize(parts, of_summaries)
        streamed.clues.check_settled()
        if streamed.clues.was_misread:
            streamed = self._summarize(parts, replace(of_summaries, date_order=streamed.clues.choose_order()))
        summary = streamed.summary
        if asked.route is Route.summarize:
            summary = summary or summarize_rows(asked.fill(asked.no_rows().fields, NO_LIMITS), NO_LIMITS)
        elif summary is None or summary.n_rows == 0:
            raise all_files_empty(asked) if summary is None else no_rows_left(summary.n_dropped)
        # The summary also holds the metrics of the gates, which the reply does not list.
        request = Request(**{"metrics": Request.metrics, **asked.options})
        return Input(request, streamed.notes, streamed.columns, summary=summary)

    def _summarize(self, parts: Sequence[Part], asked: TableRequest) -> streaming.Streamed:
        with self.progress(sum(part.share for part in parts)) as advance:
            if self.scheduler is None:
                return reduce(streaming.combine, (streaming.summarize_part(part, asked, advance) for part in parts))
            try:
                from regscore.pipeline.cluster import summarize_on_cluster
            except ModuleNotFoundError:
                way_out = "Install regscore with its dask extra, as in: pip install '.[dask]'"
                raise InputError(ErrorCode.MISSING_EXTRA, f"{option('scheduler')} needs Dask. {way_out}") from None
            return summarize_on_cluster(parts, asked, self.scheduler, advance)


def _reader(files: Sequence[DataFile]) -> Reader:
    if len(files) > 1:
        return partial(read_tables, files)
    path, table_format = files[0]
    with naming_file(path):
        document = Document(_content(path, table_format), table_format)
    return naming_file(path)(reader_of(document, NO_LIMITS))


def _repeated_files(files: Sequence[DataFile]) -> list[Note]:
    repeated = [path.name for path, count in Counter(file.path.resolve() for file in files).items() if count > 1]
    message = f"The rows of a file count each time that it is named, and these are named again: {listed(repeated)}."
    return [Note(NoteCode.REPEATED_FILE, message)] if repeated else []


class SummaryFiles:
    """Each holds a summary, the reply of an earlier merge, or a merge request."""

    def __init__(
        self, paths: Sequence[Path], parameters: Mapping[str, Sequence[str]], reference: Sequence[Path]
    ) -> None:
        self._paths, self._parameters, self._reference = paths, parameters, reference
        self._file_of_summary: list[Path] = []

    def load(self, route_of: RouteChoice, limits: Limits, *, needs_rows: bool) -> Input:
        fields: dict[str, Any] = {}
        summaries: list[Any] = []
        for path in self._paths:
            with naming_file(path):
                document = _read_summaries(path)
                fields |= document
                summaries += parse_request(Route.merge, document).summaries
            self._file_of_summary += [path] * (len(summaries) - len(self._file_of_summary))
        options = parse_parameters(Route.merge, self._parameters).options | _read_reference(self._reference)
        return Input(parse_request(Route.merge, {**fields, **options, "summaries": summaries}))

    @contextmanager
    def naming_files(self) -> Iterator[None]:
        """A refusal of a summary gains the name of its file."""
        try:
            yield
        except InputError as error:
            if error.field != "summaries" or error.index is None or error.index >= len(self._file_of_summary):
                raise
            raise in_file(self._file_of_summary[error.index], error) from None


def _read_summaries(path: Path) -> dict[str, Any]:
    if path.suffix.lower() in (".csv", ".tsv", ".parquet", ".arrow", ".xlsx"):
        way_out = f"Give it to {route('summarize')} first, or all tables to {route('evaluate')}."
        raise InputError(ErrorCode.NOT_A_SUMMARY, f"This is a table. {way_out}")
    return read_summaries(read_unpacked(path), NO_LIMITS)


def _read_reference(paths: Sequence[Path]) -> dict[str, Any]:
    summaries = []
    for path in paths:
        with naming_file(path):
            summaries += parse_request(Route.merge, _read_summaries(path)).summaries
    return {"reference": summaries} if paths else {}


def _content(path: Path, table_format: TableFormat | None) -> bytes | Path:
    """A pipe can be read only once, and only the readers of tables unpack as they go."""
    if path == STANDARD_INPUT or not path.is_file() or (table_format is None and is_gzip_name(path)):
        return read_unpacked(path)
    return path


def find_files(paths: Sequence[Path], stated_format: str | None, *, overrides: bool) -> list[DataFile]:
    """The stated format serves files whose names tell none. With `overrides`, also any that is named by itself."""
    found = []
    for path in paths:
        is_folder = path != STANDARD_INPUT and path.is_dir()
        files = list(_files_in(path, frozenset())) if is_folder else [path]
        if not files:
            raise in_file(path, InputError(ErrorCode.EMPTY_TABLE, "The folder has no file of data."))
        for file in files:
            with naming_file(file):
                found.append(DataFile(file, _format(file, stated_format, overrides and not is_folder)))
    return found


def read_unpacked(path: Path, size: int = -1) -> bytes:
    if path == STANDARD_INPUT:
        return sys.stdin.buffer.read(size)
    try:
        with open_unpacked(path) as file:
            return file.read(size)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "it is not whole gzip data"
        raise InputError(ErrorCode.UNREADABLE_FILE, f"The file cannot be read: {cause}.") from None


def _files_in(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if folder.resolve() in above:
        return  # a link to a folder that is being read
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.name in _SIGNS_OF_STALE_FILES:
            cause = f"It has {path.name}, so it is {_SIGNS_OF_STALE_FILES[path.name]}, or name the files to read."
            raise in_file(folder, InputError(ErrorCode.NOT_A_TABLE, cause))
        if path.is_dir():
            yield from _files_in(path, above | {folder.resolve()})
        elif path.suffix or not path.name.startswith("_"):
            yield path


def _format(path: Path, stated: str | None, overrides: bool) -> TableFormat | None:
    if not (stated and overrides) and path != STANDARD_INPUT:
        try:
            return format_of_file(path.with_suffix("") if is_gzip_name(path) else path) or _format_of_json(path)
        except InputError as error:
            if error.code != ErrorCode.UNSUPPORTED_FILE_TYPE:
                raise
            if stated is None:
                error.message += f" Or give {option('format')}."
                raise
    return None if stated in (None, "json") else TableFormat(str(stated))


def _format_of_json(path: Path) -> TableFormat | None:
    """Spark and BigQuery give NDJSON the extension .json."""
    has_lines = path.is_file() and OBJECTS_ON_LINES.search(read_unpacked(path, 2**20))
    return TableFormat.ndjson if has_lines else None
