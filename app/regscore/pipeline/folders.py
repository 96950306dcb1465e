"""The files that the command line's paths stand for, and the format of each."""

import sys
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from regscore.core.errors import InputError, UnknownFormatError, UnreadableError
from regscore.core.messages import option
from regscore.readers.many_tables import DataFile, in_file, naming_file
from regscore.readers.tables.read_job import OBJECTS_ON_LINES, is_gzip_name, open_unpacked
from regscore.readers.tables.table_format import TableFormat, format_of_file

STANDARD_INPUT = Path("-")

# Beside one of these, some of the data files are not part of the table.
_SIGNS_OF_STALE_FILES = {"_delta_log": "a Delta table. Export it first", "_temporary": "unfinished. Let its job end"}


def find_files(paths: Sequence[Path], stated_format: str | None, *, overrides: bool) -> list[DataFile]:
    """The stated format serves files whose names tell none. With `overrides`, also any that is named by itself."""
    found = []
    for path in paths:
        is_folder = path != STANDARD_INPUT and path.is_dir()
        files = list(_files_in(path, frozenset())) if is_folder else [path]
        if not files:
            raise in_file(path, InputError("empty_table", "The folder has no file of data."))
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
        raise UnreadableError("unreadable_file", f"The file cannot be read: {cause}.") from None


def _files_in(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if folder.resolve() in above:
        return  # a link to a folder that is being read
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.name in _SIGNS_OF_STALE_FILES:
            cause = f"It has {path.name}, so it is {_SIGNS_OF_STALE_FILES[path.name]}, or name the files to read."
            raise in_file(folder, InputError("not_a_table", cause))
        if path.is_dir():
            yield from _files_in(path, above | {folder.resolve()})
        elif path.suffix or not path.name.startswith("_"):
            yield path


def _format(path: Path, stated: str | None, overrides: bool) -> TableFormat | None:
    if not (stated and overrides) and path != STANDARD_INPUT:
        try:
            return format_of_file(path.with_suffix("") if is_gzip_name(path) else path) or _format_of_json(path)
        except UnknownFormatError as error:
            if stated is None:
                error.message += f" Or give {option('format')}."
                raise
    return None if stated in (None, "json") else TableFormat(str(stated))


def _format_of_json(path: Path) -> TableFormat | None:
    """Spark and BigQuery give NDJSON the extension .json."""
    has_lines = path.is_file() and OBJECTS_ON_LINES.search(read_unpacked(path, 2**20))
    return TableFormat.ndjson if has_lines else None
