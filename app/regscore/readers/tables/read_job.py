"""One file to read, with all that the caller said about it."""

import io
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.readers.logs.columns import LogColumns
from regscore.readers.tables.gzip_files import is_gzip_name, open_unpacked
from regscore.readers.tables.query import TableQuery
from regscore.readers.tables.signatures import check_signature, true_format
from regscore.readers.tables.table_format import (
    DELIMITED_TABLES,
    NESTING_TABLES,
    TEXT_TABLES,
    WORKBOOKS,
    TableFormat,
)
from regscore.schemas.limits import Limits
from regscore.schemas.table_options import TableOptions

_FORMATS_OF_OPTION = {
    "sheet": WORKBOOKS,
    "encoding": TEXT_TABLES,
    "tensor": NESTING_TABLES,
    "separator": DELIMITED_TABLES,
    "decimal": (*DELIMITED_TABLES, *WORKBOOKS),
    "header": (*DELIMITED_TABLES, *WORKBOOKS),
}
_SIGNATURE_BYTES = 512


@dataclass(frozen=True, kw_only=True)
class ReadJob(TableQuery):
    source: bytes | Path
    table_format: TableFormat
    limits: Limits
    log_columns: LogColumns | None = None  # a log's columns, if other files settled them
    first_state: os.stat_result | None = None  # of a file on disk, when it was checked

    @classmethod
    def of(
        cls,
        query: TableQuery,
        source: bytes | Path,
        table_format: TableFormat | None,
        limits: Limits,
    ) -> "ReadJob":
        """The job of reading a source by a query. With no format, the source is JSON.

        Where two tables share their options, one that this format cannot use is reset, not refused.
        """
        table_format = table_format or TableFormat.json
        job = cls(**vars(query), source=source, table_format=table_format, limits=limits)
        if not query.shares_options:
            return job
        defaults = {
            name: TableOptions.model_fields[name].default for name in job._unusable_options()
        }
        return replace(job, options=job.options.changed(**defaults))

    @property
    def trusted(self) -> bool:
        return self.limits.trusts_the_data

    @property
    def is_text(self) -> bool:
        return self.table_format in TEXT_TABLES

    @property
    def is_workbook(self) -> bool:
        return self.table_format in WORKBOOKS

    @property
    def may_nest(self) -> bool:
        return self.table_format in NESTING_TABLES

    @property
    def size(self) -> int:
        if isinstance(self.source, Path):
            return self.source.stat().st_size
        return len(self.source)

    @property
    def is_packed(self) -> bool:
        return isinstance(self.source, Path) and is_gzip_name(self.source)

    @property
    def record_noun(self) -> str:
        return "line" if self.table_format == TableFormat.ndjson else "row"

    def takes(self, name: str) -> bool:
        """Whether a table option applies to this format."""
        return self.table_format in _FORMATS_OF_OPTION[name]

    def open(self) -> BinaryIO:
        if isinstance(self.source, Path):
            return open_unpacked(self.source)
        return io.BytesIO(self.source)

    def read_unchanged(self, file: BinaryIO, size: int) -> bytes:
        """Reads up to `size` bytes. Refuses a file that shrank or was rewritten since its check.

        Text has no end mark, so a file that is cut while it is read would pass for whole.
        """
        chunk = file.read(size)
        if self.first_state and not _has_only_grown(self.first_state, os.fstat(file.fileno())):
            raise self.damaged("it shrank or was written anew while it was read")
        return chunk

    def damaged(self, cause: str = "it is damaged or cut off") -> InputError:
        if self.table_format == TableFormat.xls:  # Any workbook with a password starts as xls does.
            cause += ", or has a password"
        message = (
            f"The file cannot be read as {self.table_format}: {cause}. Write or copy it again."
        )
        return InputError(ErrorCode.DAMAGED_FILE, message)

    def checked(self) -> "ReadJob":
        """The job with the format that the first bytes show, and the present state of its file.

        Refuses what shows without parsing: a useless option, too many bytes, another format.
        """
        with self.open() as file:
            start = file.read(_SIGNATURE_BYTES)
        job = replace(self, table_format=true_format(start, self.table_format))
        if unusable := job._unusable_options():
            name = unusable[0]
            message = Message(
                "{} applies to {} only, not to {}. Leave it out.",
                option(name),
                ", ".join(_FORMATS_OF_OPTION[name]),
                job.table_format,
            )
            raise InputError(ErrorCode.INAPPLICABLE_OPTION, message, name)
        self.limits.enforce_body_bytes(self.size)
        check_signature(start, job.table_format)
        if isinstance(self.source, Path):
            return replace(job, first_state=self.source.stat())
        return job

    def _unusable_options(self) -> list[str]:
        return [
            name
            for name in _FORMATS_OF_OPTION
            if not self.takes(name) and not self.options.has_default(name)
        ]


def _has_only_grown(first: os.stat_result, now: os.stat_result) -> bool:
    """Whether a file is unchanged, or longer than it was, as a log may be."""
    if now.st_size == first.st_size:
        return now.st_mtime == first.st_mtime
    return now.st_size > first.st_size
