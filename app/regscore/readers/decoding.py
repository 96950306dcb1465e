"""Runs a format's reader safely: in a child process if need be, and with its faults as refusals."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, cast

import fastexcel
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.readers.formats import arrow, delimited, json_table, ndjson, parquet, workbook
from regscore.readers.formats.arrow_messages import plain_stream
from regscore.readers.isolation import run_isolated, too_large_to_decode
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.table_format import WORKBOOKS, TableFormat

# The module that reads each format. Each has the function `batches`. That of a format with a header
# also has `column_names`, and that of a format that can hold a log has `chunks`.
READERS = {
    TableFormat.csv: delimited,
    TableFormat.tsv: delimited,
    TableFormat.ndjson: ndjson,
    TableFormat.json: json_table,
    TableFormat.parquet: parquet,
    TableFormat.arrow: arrow,
    **dict.fromkeys(WORKBOOKS, workbook),
}
_DECODER_FAULTS = (
    pa.ArrowException,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
    fastexcel.FastExcelError,
    zipfile.BadZipFile,
    NotImplementedError,
    UnicodeError,
    OSError,
    EOFError,
    zlib.error,
)

_Returned = TypeVar("_Returned")


def run_reader(work: Callable[[ReadJob], _Returned], job: ReadJob) -> _Returned:
    """Calls `work(job)`: in this process if no bytes could crash it, and otherwise in a child."""
    with refusing_faults(job):
        job = unpacked_unless_text(job.checked())
    # One stray cell makes fastexcel abort, so even a trusted workbook is read in a child.
    if not job.is_workbook and (job.trusted or job.is_text):
        return work(job)
    if isinstance(job.source, Path):
        return run_isolated(work, replace(job, source=job.source.absolute()))
    if job.table_format == TableFormat.arrow and (stream := plain_stream(job.source)):
        # Reading this stream allocates next to nothing. It is a view, which saves a copy.
        return work(replace(job, source=cast(bytes, stream)))
    return run_isolated(work, job)


def unpacked_unless_text(job: ReadJob) -> ReadJob:
    """The job with a gzipped binary file unpacked into memory, since its reader must seek.

    Text stays packed, and is unpacked as it is read.
    """
    if job.is_text or not job.is_packed:
        return job
    with refusing_faults(job), job.open() as file:
        return replace(job, source=file.read())


@contextmanager
def refusing_faults(job: ReadJob) -> Iterator[None]:
    """Turns the errors of the decoding libraries into refusals.

    Their own messages quote the file at any length, so none is passed on.
    """
    try:
        yield
    except MemoryError:
        raise too_large_to_decode() from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        message = f"The file cannot be opened: {error.strerror}."
        raise InputError(ErrorCode.UNREADABLE_FILE, message) from None
    except pa.ArrowNotImplementedError as error:
        cause = "it is damaged, or has a column of a rare type such as Int128"
        raise job.damaged(cause) from error
    except _DECODER_FAULTS as error:
        raise job.damaged() from error
