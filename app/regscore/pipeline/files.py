"""Files and folders on this machine as a source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording, option
from regscore.pipeline.documents import Document, takes_no_reference_table
from regscore.pipeline.file_sizes import would_fit_in_a_request
from regscore.pipeline.inputs import Input, SentRows, StreamedRows
from regscore.pipeline.model_tables import read_model_tables
from regscore.pipeline.operations import Operation
from regscore.pipeline.reference_tables import with_table_as_reference
from regscore.pipeline.streamable import what_needs_the_rows
from regscore.pipeline.streaming import Progress, no_progress, stream
from regscore.pipeline.summary_files import read_reference
from regscore.pipeline.tables import read_tables
from regscore.readers.local_files import (
    STANDARD_INPUT,
    DataFile,
    find_files,
    name_of_file,
    naming_file,
    read_unpacked,
)
from regscore.readers.many_tables import TableFiles, doubts_on_repeated_files, without_repeats
from regscore.readers.model_names import names_after
from regscore.readers.model_tables import ModelTable
from regscore.readers.stored_summaries import holds_summaries
from regscore.readers.table_request import TableRequest
from regscore.readers.table_sources import TableFile, TableSource
from regscore.readers.tables.query import TableQuery
from regscore.schemas.limits import MIB, NO_LIMITS, Limits
from regscore.schemas.parameters import Texts

# How much of a reference is read to tell a table from summaries, whose checksum may come last.
_BYTES_LOOKED_AT = 64 * MIB


@dataclass(frozen=True)
class Files:
    """Tables too large for one request are streamed, where summaries can give the answer."""

    paths: Sequence[Path]
    parameters: Texts
    file_format: str | None = None
    scheduler: str | None = None
    progress: Progress = no_progress
    second_tables: Mapping[str, Sequence[Path]] = field(default_factory=dict)
    reference: Sequence[Path] = ()

    @property
    def file_names(self) -> dict[str, list[str]]:
        """By role, for a report. That may be passed on, so it shows no folder of this machine."""
        by_role = {"file": self.paths, **self.second_tables, "reference": self.reference}
        return {
            role: [path.absolute().name for path in paths if path != STANDARD_INPUT]
            for role, paths in by_role.items()
        }

    def find(self) -> list[DataFile]:
        return find_files(self.paths, self.file_format, format_comes_first=True)

    def headers(self, query: TableQuery) -> list[list[str]]:
        """The column names of each path, and of the truth."""
        sources = [self._source_at(path) for path in self.paths]
        if truth := self._second_sources().get("truth"):
            sources.append(truth)
        return [source.header(query) for source in sources]

    def load(self, operation: Operation, limits: Limits) -> Input:
        files = self.find()
        reference_table = self._reference_table()
        attached = {} if reference_table else read_reference(self.reference)
        if len(self.paths) > 1 and operation.takes_each_table_as_a_model(self.parameters):
            if reference_table:
                raise takes_no_reference_table()
            return self._load_models(attached, limits)
        is_small = would_fit_in_a_request(files)
        is_alone = len(files) == 1 and not self.second_tables and not self.scheduler
        if is_alone and (is_small or files[0].table_format is None):
            (file,) = files
            with naming_file(file.path):
                document = Document(
                    file.content(),
                    file.table_format,
                    self.parameters,
                    attached=attached,
                    reference_table=reference_table,
                )
                return document.load(operation, limits)

        route = operation.route_for(self.parameters)
        request = TableRequest.parse(route, self.parameters, attached, self.second_tables)
        seconds = self._second_sources()
        request = with_table_as_reference(request, reference_table, seconds, limits)
        given: SentRows | StreamedRows
        if self._is_streamed(request, operation, is_small):
            given = stream(files, request, self.scheduler, self.progress)
        else:
            given = read_tables(request, _source_of(files), seconds, limits)
        on_repeats = doubts_on_repeated_files(files, given.notes)
        return replace(given, notes=[*without_repeats(given.notes), *on_repeats])

    def _source_at(self, path: Path) -> TableSource:
        return _source_of(find_files([path], self.file_format, format_comes_first=True))

    def _reference_table(self) -> TableSource | None:
        """None if there is no reference, or if it is of summaries. A pipe can hold only those."""
        if not any(map(_is_table, self.reference)):
            return None
        return _source_of(find_files(self.reference, self.file_format, format_comes_first=False))

    def _load_models(self, attached: Mapping[str, object], limits: Limits) -> SentRows:
        """A folder among the paths is one model, whose files are pooled."""
        if self.scheduler:
            message = Message(
                "A file for each model needs all the rows in one process. Leave out {}.",
                option("scheduler"),
            )
            raise InputError(ErrorCode.NOT_MERGEABLE, message)
        names = names_after([path.parent.resolve() / path.name for path in self.paths])
        models = [
            ModelTable(name, path, self._source_at(path))
            for name, path in zip(names, self.paths, strict=True)
        ]
        return read_model_tables(models, self.parameters, attached, self._second_sources(), limits)

    def _is_streamed(self, request: TableRequest, operation: Operation, is_small: bool) -> bool:
        obstacle: Wording | None = "A report"
        if not operation.for_report:
            obstacle = what_needs_the_rows(request, self.second_tables)
        if self.scheduler and obstacle:
            message = Message(
                "{} needs all the rows in one process. Leave it out, or leave out {}.",
                obstacle,
                option("scheduler"),
            )
            raise InputError(ErrorCode.NOT_MERGEABLE, message)
        return bool(self.scheduler) or not (is_small or obstacle)

    def _second_sources(self) -> dict[str, TableSource]:
        return {
            name: _source_of(find_files(paths, self.file_format, format_comes_first=False))
            for name, paths in self.second_tables.items()
        }


def _is_table(path: Path) -> bool:
    if not path.is_file():
        return path.is_dir()
    with naming_file(path):
        return not holds_summaries(read_unpacked(path, _BYTES_LOOKED_AT))


def _source_of(files: Sequence[DataFile]) -> TableSource:
    if len(files) > 1:
        return TableFiles(files)
    (file,) = files
    with naming_file(file.path):
        return TableFile(file.content(), file.table_format, NO_LIMITS, name_of_file(file.path))
