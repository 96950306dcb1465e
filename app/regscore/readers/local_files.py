"""Finds the files behind paths on this machine, and their formats."""

import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError, refusals_opening_with
from regscore.core.messages import Message, option
from regscore.core.phrases import escaped
from regscore.readers.tables.gzip_files import is_gzip_name, open_unpacked
from regscore.readers.tables.signatures import OBJECTS_ON_LINES
from regscore.readers.tables.table_format import TableFormat, format_of_file
from regscore.schemas.limits import MIB

STANDARD_INPUT = Path("-")

# Beside one of these, some of the data files are not part of the table.
_SIGNS_OF_STALE_FILES = {
    "_delta_log": "a Delta table. Export it first",
    "_temporary": "unfinished. Let its job end",
}


class DataFile(NamedTuple):
    path: Path
    table_format: TableFormat | None  # None for JSON, which may be a request

    def content(self) -> bytes | Path:
        """A pipe can be read only once, and only the readers of tables unpack as they go."""
        is_pipe = self.path == STANDARD_INPUT or not self.path.is_file()
        if is_pipe or (self.table_format is None and is_gzip_name(self.path)):
            return read_unpacked(self.path)
        return self.path


def name_of_file(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else escaped(str(path))


def naming_file(path: Path) -> AbstractContextManager[None]:
    return refusals_opening_with(name_of_file(path))


def in_file(path: Path, error: InputError) -> InputError:
    error.message = Message("{}: {}", name_of_file(path), error.message)
    return error


def find_files(
    paths: Sequence[Path], stated_format: str | None, *, format_comes_first: bool
) -> list[DataFile]:
    """The stated format serves a file whose name tells none.

    With `format_comes_first`, it also serves each file that is named by itself, not by its folder.
    """
    files = []
    for path in paths:
        if path != STANDARD_INPUT and path.is_dir():
            files += [_by_its_name(file, stated_format) for file in _data_files_in(path)]
        elif path == STANDARD_INPUT or (stated_format and format_comes_first):
            files.append(_as_stated(path, stated_format))
        else:
            files.append(_by_its_name(path, stated_format))
    return files


def read_unpacked(path: Path, size: int = -1) -> bytes:
    if path == STANDARD_INPUT:
        return sys.stdin.buffer.read(size)
    try:
        with open_unpacked(path) as file:
            return file.read(size)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "it is not whole gzip data"
        raise InputError(ErrorCode.UNREADABLE_FILE, f"The file cannot be read: {cause}.") from None


def _data_files_in(folder: Path) -> list[Path]:
    files = list(_walk(folder, above=frozenset()))
    if not files:
        raise in_file(folder, InputError(ErrorCode.EMPTY_TABLE, "The folder has no file of data."))
    return files


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if folder.resolve() in above:
        return  # a link to a folder that is being read
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if state := _SIGNS_OF_STALE_FILES.get(path.name):
            message = f"It has {path.name}, so it is {state}, or name the files to read."
            raise in_file(folder, InputError(ErrorCode.NOT_A_TABLE, message))
        if path.is_dir():
            yield from _walk(path, above | {folder.resolve()})
        elif path.suffix or not path.name.startswith("_"):  # not a marker such as _SUCCESS
            yield path


def _as_stated(path: Path, stated_format: str | None) -> DataFile:
    if stated_format is None or stated_format == "json":
        return DataFile(path, None)
    return DataFile(path, TableFormat(stated_format))


def _by_its_name(path: Path, stated_format: str | None) -> DataFile:
    with naming_file(path):
        try:
            table_format = format_of_file(path.with_suffix("") if is_gzip_name(path) else path)
        except InputError as error:
            if stated_format is not None:
                return _as_stated(path, stated_format)
            error.message += Message(" Or give {}.", option("format"))
            raise
        return DataFile(path, table_format or _format_of_json(path))


def _format_of_json(path: Path) -> TableFormat | None:
    """Spark and BigQuery give NDJSON the extension .json."""
    if path.is_file() and OBJECTS_ON_LINES.search(read_unpacked(path, MIB)):
        return TableFormat.ndjson
    return None
