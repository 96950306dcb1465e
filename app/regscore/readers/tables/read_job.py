"""One file to read, with all that the caller said about it, and the checks that need no parsing."""

import gzip
import io
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, cast

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.readers.logs.columns import LogColumns
from regscore.readers.tables.table_format import OPENS_RECORDS, TableFormat
from regscore.schemas.fields import Layout
from regscore.schemas.limits import NO_LIMITS, Limits
from regscore.schemas.requests import ColumnChoice

_DELIMITED = (TableFormat.csv, TableFormat.tsv)
_FORMATS_OF_OPTION = {
    "sheet": (TableFormat.xlsx,),
    "encoding": (*_DELIMITED, TableFormat.ndjson, TableFormat.json),
    "tensor": (TableFormat.ndjson, TableFormat.json, TableFormat.parquet, TableFormat.arrow),
    "separator": _DELIMITED,
    "decimal": (*_DELIMITED, TableFormat.xlsx),
    "header": (*_DELIMITED, TableFormat.xlsx),
}
_SIGNATURES = {
    TableFormat.parquet: re.compile(rb"PAR1[\x00-\x08\x15]"),
    TableFormat.arrow: re.compile(rb"ARROW1\0\0|\xff\xff\xff\xff"),
    TableFormat.xlsx: re.compile(rb"PK\x03\x04"),
    TableFormat.ndjson: re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"[^"]*"\s*:'),
    TableFormat.json: OPENS_RECORDS,
}
# No single JSON value has this in it.
OBJECTS_ON_LINES = re.compile(rb"\}[ \t\r]*\n\s*\{")
_UNSERVED = {
    "compressed. Unpack it first": re.compile(rb"\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY"),
    "an xls workbook, or one with a password. Open it and save it as .xlsx": re.compile(rb"\xd0\xcf\x11\xe0"),
    "an ods workbook. Open it and save it as .xlsx": re.compile(rb"(?s)PK\x03\x04.{26}mimetype.*opendocument"),
    "HTML or XML. Export the table itself, as csv for example": re.compile(rb"(?i)\s*<(!doctype|html|\?xml|table)"),
}


def is_gzip_name(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def open_unpacked(path: Path) -> BinaryIO:
    return cast(BinaryIO, gzip.open(path)) if is_gzip_name(path) else path.open("rb")


def rough_size(path: Path) -> int:
    """Unpacked. gzip ends with the size of its last member, modulo 4 GiB."""
    size = path.stat().st_size
    if not is_gzip_name(path) or size < 4:
        return size
    with path.open("rb") as file:
        file.seek(-4, io.SEEK_END)
        return max(size, int.from_bytes(file.read(), "little"))


@dataclass(frozen=True)
class ReadJob:
    source: bytes | Path
    table_format: TableFormat
    layout: Layout
    choice: ColumnChoice
    limits: Limits
    needs: Sequence[str] = ("y_true", "y_pred")  # the fields that must be found, by a usual name if none is given
    reads_point: bool = True  # whether any metric does
    log_columns: LogColumns | None = None  # as the files beside this one have them
    is_side: bool = False  # of two tables, so that an option may be meant for the other
    first_state: os.stat_result | None = None  # of a file on disk, when it was checked

    @property
    def trusted(self) -> bool:
        return self.limits == NO_LIMITS

    @property
    def is_text(self) -> bool:
        return self.takes("encoding")

    @property
    def may_nest(self) -> bool:
        """Whether a cell of this format can hold an object or a list, as a log's do."""
        return self.takes("tensor")

    @property
    def size(self) -> int:
        return self.source.stat().st_size if isinstance(self.source, Path) else len(self.source)

    @property
    def is_packed(self) -> bool:
        return isinstance(self.source, Path) and is_gzip_name(self.source)

    @property
    def record_noun(self) -> str:
        return "line" if self.table_format == TableFormat.ndjson else "row"

    def open(self) -> BinaryIO:
        return open_unpacked(self.source) if isinstance(self.source, Path) else io.BytesIO(self.source)

    def read_unchanged(self, file: BinaryIO, size: int) -> bytes:
        """Text has no end mark, so a file that is cut or written anew would pass for a whole one. A log may grow."""
        chunk = file.read(size)
        if (first := self.first_state) is not None:
            now = os.fstat(file.fileno())
            if now.st_size < first.st_size or (now.st_size == first.st_size and now.st_mtime != first.st_mtime):
                raise self.damaged("it shrank or was written anew while it was read")
        return chunk

    def takes(self, name: str) -> bool:
        """Whether an option of the layout applies to this format."""
        return self.table_format in _FORMATS_OF_OPTION[name]

    def with_own_options(self) -> "ReadJob":
        """For one of two tables, which may differ in format."""
        unusable = {name: Layout.declared[name].default for name in _FORMATS_OF_OPTION if not self.takes(name)}
        return replace(self, layout=self.layout.changed(**unusable), is_side=True)

    def damaged(self, cause: str = "it is damaged or cut off") -> InputError:
        detail = f"The file cannot be read as {self.table_format}: {cause}. Write or copy it again."
        return InputError(ErrorCode.DAMAGED_FILE, detail)

    def checked(self) -> "ReadJob":
        """Refuse an option that the format has no use for, and content that is plainly of another format."""
        for name, formats in _FORMATS_OF_OPTION.items():
            if not self.takes(name) and getattr(self.layout, name) != Layout.declared[name].default:
                cause = f"{option(name)} applies to {', '.join(formats)} only, not to {self.table_format}."
                raise InputError(ErrorCode.INAPPLICABLE_OPTION, f"{cause} Leave it out.", name)
        self.limits.enforce_body_bytes(self.size)
        with self.open() as file:
            self._check_signature(file.read(512))
        return replace(self, first_state=self.source.stat()) if isinstance(self.source, Path) else self

    def _check_signature(self, start: bytes) -> None:
        if not start:
            raise InputError(ErrorCode.EMPTY_TABLE, "The file is empty. Check the export that made it.")
        stated = f"The file is given as {self.table_format}, but"
        for kind, signature in _UNSERVED.items():
            if signature.match(start):
                raise InputError(ErrorCode.WRONG_FORMAT, f"{stated} it is {kind}.")
        way_out = "Give it the media type or extension of its real format."
        for other, signature in _SIGNATURES.items():
            if signature.match(start):
                is_one_object = other == TableFormat.ndjson and not OBJECTS_ON_LINES.search(start)
                if other == self.table_format or (self.table_format == TableFormat.json and is_one_object):
                    return
                raise InputError(ErrorCode.WRONG_FORMAT, f"{stated} it looks like {other}. {way_out}")
        if not self.is_text:
            raise InputError(ErrorCode.WRONG_FORMAT, f"{stated} it does not start as that format does. {way_out}")
