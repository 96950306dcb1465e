"""Files and folders on this machine as a source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording, option
from regscore.pipeline.documents import Document, reference_table_refused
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
from regscore.readers.many_tables import TableFiles, condensed_notes, doubts_on_repeated_files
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
    """The paths and flags of a command.

    Tables that are too large for one request are streamed, if summaries can give the answer.
    """

    paths: Sequence[Path]
    parameters: Texts
    file_format: str | None = None  # the flag --format
    scheduler: str | None = None  # of a Dask cluster
    progress: Progress = no_progress
    second_tables: Mapping[str, Sequence[Path]] = field(default_factory=dict)
    reference: Sequence[Path] = ()

    @property
    def file_names(self) -> dict[str, list[str]]:
        """The files' names by role, for a report.

        A report may be passed on, so it shows no folder of this machine.
        """
        by_role = {"file": self.paths, **self.second_tables, "reference": self.reference}
        return {
            role: [path.absolute().name for path in paths if path != STANDARD_INPUT]
            for role, paths in by_role.items()
        }

    def find(self) -> list[DataFile]:
        """The files behind the main paths, those in folders too."""
        return find_files(self.paths, self.file_format, overrides_extensions=True)

    def headers(self, query: TableQuery) -> list[list[str]]:
        """The column names of each main path, and then those of the truth if there is one."""
        sources = [self._source_at(path) for path in self.paths]
        if truth := self._second_sources().get("truth"):
            sources.append(truth)
        return [source.header(query) for source in sources]

    def load(self, operation: Operation, limits: Limits) -> Input:
        """Reads the paths as a model each, as one document, or as the rows of one table."""
        files = self.find()
        reference_table = self._reference_table()
        typed_options = {} if reference_table else read_reference(self.reference)
        if len(self.paths) > 1 and operation.takes_each_table_as_a_model(self.parameters):
            if reference_table:
                raise reference_table_refused()
            return self._load_models(typed_options, limits)

        is_small = would_fit_in_a_request(files)
        if self._is_one_document(files, is_small):
            (file,) = files
            with naming_file(file.path):
                document = Document(
                    file.content(),
                    file.table_format,
                    self.parameters,
                    typed_options=typed_options,
                    reference_table=reference_table,
                )
                return document.load(operation, limits)

        route = operation.route_for(self.parameters)
        request = TableRequest.parse(route, self.parameters, typed_options, self.second_tables)
        second_sources = self._second_sources()
        request = with_table_as_reference(request, reference_table, second_sources, limits)
        rows: SentRows | StreamedRows
        if self._is_streamed(request, operation, is_small):
            rows = stream(files, request, self.scheduler, self.progress)
        else:
            rows = read_tables(request, _source_of(files), second_sources, limits)
        doubts = doubts_on_repeated_files(files, rows.notes)
        return replace(rows, notes=[*condensed_notes(rows.notes), *doubts])

    def _is_one_document(self, files: Sequence[DataFile], is_small: bool) -> bool:
        """Whether there is one file alone, which is then read as the body of a request is."""
        if len(files) != 1 or self.second_tables or self.scheduler:
            return False
        is_json = files[0].table_format is None  # It may be a request, which cannot be streamed.
        return is_small or is_json

    def _source_at(self, path: Path) -> TableSource:
        return _source_of(find_files([path], self.file_format, overrides_extensions=True))

    def _reference_table(self) -> TableSource | None:
        """The reference if it is a table. None if it is summaries, or if there is none."""
        if not any(map(_is_table, self.reference)):
            return None
        return _source_of(find_files(self.reference, self.file_format, overrides_extensions=False))

    def _load_models(self, typed_options: Mapping[str, object], limits: Limits) -> SentRows:
        """Takes each path as a model. The files in a folder are pooled as one model's rows."""
        if self.scheduler:
            message = Message(
                "A file for each model needs all the rows in one process. Leave out {}.",
                option("scheduler"),
            )
            raise InputError(ErrorCode.NOT_MERGEABLE, message)
        # Resolving the folders gives a name to one such as `..`. A linked file keeps its own name.
        names = names_after([path.parent.resolve() / path.name for path in self.paths])
        models = [
            ModelTable(name, path, self._source_at(path))
            for name, path in zip(names, self.paths, strict=True)
        ]
        return read_model_tables(
            models, self.parameters, typed_options, self._second_sources(), limits
        )

    def _is_streamed(self, request: TableRequest, operation: Operation, is_small: bool) -> bool:
        """Large files are streamed if the request allows it. A cluster can only stream."""
        obstacle: Wording | None
        if operation.for_report:
            obstacle = "A report"
        else:
            obstacle = what_needs_the_rows(request, self.second_tables)

        if not self.scheduler:
            return not is_small and not obstacle
        if obstacle:
            message = Message(
                "{} needs all the rows in one process. Leave it out, or leave out {}.",
                obstacle,
                option("scheduler"),
            )
            raise InputError(ErrorCode.NOT_MERGEABLE, message)
        return True

    def _second_sources(self) -> dict[str, TableSource]:
        return {
            name: _source_of(find_files(paths, self.file_format, overrides_extensions=False))
            for name, paths in self.second_tables.items()
        }


def _is_table(path: Path) -> bool:
    """Whether a path of the reference holds a table, and not summaries."""
    if path.is_dir():
        return True
    if not path.is_file():  # A pipe can be read only once, so it is taken to hold summaries.
        return False
    with naming_file(path):
        return not holds_summaries(read_unpacked(path, _BYTES_LOOKED_AT))


def _source_of(files: Sequence[DataFile]) -> TableSource:
    if len(files) > 1:
        return TableFiles(files)
    (file,) = files
    with naming_file(file.path):
        return TableFile(file.content(), file.table_format, NO_LIMITS, name_of_file(file.path))
