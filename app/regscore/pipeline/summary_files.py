"""Files of summaries as a source. Each holds a summary, or the reply or request of a merge."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, route
from regscore.pipeline.operations import Operation
from regscore.readers.local_files import in_file, naming_file, read_unpacked
from regscore.readers.stored_summaries import read_summaries
from regscore.schemas.limits import NO_LIMITS, Limits
from regscore.schemas.parameters import Texts, parse_parameters
from regscore.schemas.parsing import ParsedMerge, parse_merge
from regscore.schemas.requests import Route

_TABLE_EXTENSIONS = (".csv", ".tsv", ".parquet", ".arrow", ".xlsx", ".xls", ".ods")


class SummaryFiles:
    """The paths and flags of `regscore merge`."""

    def __init__(self, paths: Sequence[Path], parameters: Texts, reference: Sequence[Path]) -> None:
        self._paths = paths
        self._parameters = parameters
        self._reference = reference
        self._file_by_index: dict[int, Path] = {}  # of each summary; `load` fills it

    def load(self, operation: Operation, limits: Limits) -> ParsedMerge:
        """One merge of all the files' summaries.

        A later file's options override those of an earlier one, and the flags override them all.
        """
        options: dict[str, object] = {}
        summaries: list[dict[str, Any]] = []
        for path in self._paths:
            request = _read_file(path)
            options |= request.options.given()
            for summary in request.summaries:
                self._file_by_index[len(summaries)] = path
                summaries.append(summary)
        options |= parse_parameters(Route.merge, self._parameters).options.given()
        options |= read_reference(self._reference)
        return parse_merge({**options, "summaries": summaries})

    @contextmanager
    def naming_files(self) -> Iterator[None]:
        """Within this block, the refusal of one summary opens with the name of its file."""
        try:
            yield
        except InputError as error:
            if error.field == "summaries" and error.index in self._file_by_index:
                raise in_file(self._file_by_index[error.index], error) from None
            raise


def read_reference(paths: Sequence[Path]) -> dict[str, object]:
    """The options that files of summaries give: `reference`, or none if there is no file."""
    if not paths:
        return {}
    summaries = [summary for path in paths for summary in _read_file(path).summaries]
    return {"reference": summaries}


def _read_file(path: Path) -> ParsedMerge:
    with naming_file(path):
        if path.suffix.lower() in _TABLE_EXTENSIONS:
            message = Message(
                "This is a table. Give it to {} first, or all tables to {}.",
                route("summarize"),
                route("evaluate"),
            )
            raise InputError(ErrorCode.NOT_A_SUMMARY, message)
        return parse_merge(read_summaries(read_unpacked(path), NO_LIMITS))
