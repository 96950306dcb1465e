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

# In a folder with one of these, some data files are not part of the table. Each has the words that
# follow "so it is" in the refusal.
_SIGNS_OF_STALE_FILES = {
    "_delta_log": "a Delta table. Export it first",
    "_temporary": "unfinished. Let its job end",
}


class DataFile(NamedTuple):
    path: Path
    table_format: TableFormat | None  # None for JSON, which may be a request

    def content(self) -> bytes | Path:
        """The path for a reader to open, or the bytes where the path would not serve.

        A pipe can be read only once. Gzipped JSON may be a request, whose reader does not unpack.
        """
        is_pipe = self.path == STANDARD_INPUT or not self.path.is_file()
        if is_pipe or (self.table_format is None and is_gzip_name(self.path)):
            return read_unpacked(self.path)
        return self.path


def name_of_file(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else escaped(str(path))


def naming_file(path: Path) -> AbstractContextManager[None]:
    """Within this block, each refusal opens with the file's name."""
    return refusals_opening_with(name_of_file(path))


def in_file(path: Path, error: InputError) -> InputError:
    """Opens the error's message with the file's name, and returns the error."""
    error.message = Message("{}: {}", name_of_file(path), error.message)
    return error


def find_files(
    paths: Sequence[Path], stated_format: str | None, *, overrides_extensions: bool
) -> list[DataFile]:
    """The files at the paths and in their folders, each with its format.

    `stated_format` is the flag --format. It serves any file whose extension tells no format. With
    `overrides_extensions` it comes before the extension, except for the files found in a folder.
    """
    files = []
    for path in paths:
        if path != STANDARD_INPUT and path.is_dir():
            files += [_by_its_name(file, stated_format) for file in _data_files_in(path)]
        elif path == STANDARD_INPUT or (stated_format and overrides_extensions):
            files.append(_as_stated(path, stated_format))
        else:
            files.append(_by_its_name(path, stated_format))
    return files


def read_unpacked(path: Path, size: int = -1) -> bytes:
    """The bytes of a file or of standard input, up to `size` if given. A .gz file is unpacked."""
    if path == STANDARD_INPUT:
        return sys.stdin.buffer.read(size)
    try:
        with open_unpacked(path) as file:
            return file.read(size)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "it is not whole gzip data"
        raise InputError(ErrorCode.UNREADABLE_FILE, f"The file cannot be read: {cause}.") from None


def _data_files_in(folder: Path) -> list[Path]:
    files = list(_walk(folder, ancestors=frozenset()))
    if not files:
        raise in_file(folder, InputError(ErrorCode.EMPTY_TABLE, "The folder has no file of data."))
    return files


def _walk(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    """The files in a folder and below it, by name, less hidden files and markers."""
    if folder.resolve() in ancestors:
        return  # a link to a folder that is being read
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if state := _SIGNS_OF_STALE_FILES.get(path.name):
            message = f"It has {path.name}, so it is {state}, or name the files to read."
            raise in_file(folder, InputError(ErrorCode.NOT_A_TABLE, message))
        if path.is_dir():
            yield from _walk(path, ancestors | {folder.resolve()})
        elif not _is_marker(path):
            yield path


def _is_marker(path: Path) -> bool:
    """Whether it is a file such as the _SUCCESS that Spark writes."""
    return path.name.startswith("_") and not path.suffix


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
    """NDJSON if the file has an object on each line, and otherwise None for JSON.

    Spark and BigQuery give NDJSON the extension .json.
    """
    if path.is_file() and OBJECTS_ON_LINES.search(read_unpacked(path, MIB)):
        return TableFormat.ndjson
    return None
