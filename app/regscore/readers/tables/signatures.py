"""Refuses a file whose first bytes show that it is not of the format that it is given as."""

import re

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.readers.tables.table_format import TEXT_TABLES, WORKBOOKS, TableFormat

# The start of a JSON list of objects, perhaps after a byte order mark.
OPENS_RECORDS = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*\{")
# One object ends, and another starts on a later line. No single JSON value has this in it.
OBJECTS_ON_LINES = re.compile(rb"\}[ \t\r]*\n\s*\{")

# The first that matches decides, so ods stands before xlsx: both are zip archives.
_SIGNATURES = {
    TableFormat.parquet: re.compile(rb"PAR1[\x00-\x08\x15]"),
    TableFormat.arrow: re.compile(rb"ARROW1\0\0|\xff\xff\xff\xff"),
    TableFormat.xls: re.compile(rb"\xd0\xcf\x11\xe0"),
    TableFormat.ods: re.compile(rb"PK\x03\x04.{26}mimetype.*opendocument", re.DOTALL),
    TableFormat.xlsx: re.compile(rb"PK\x03\x04"),
    TableFormat.ndjson: re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"[^"]*"\s*:'),
    TableFormat.json: OPENS_RECORDS,
}
_NOT_SERVED = {
    rb"\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY": "compressed. Unpack it first",
    rb"(?i)\s*<(!doctype|html|\?xml|table)": (
        "HTML or XML. Export the table itself, as csv for example"
    ),
}
_TEXT = re.compile(rb"\xff\xfe|\xfe\xff|[^\x00-\x08\x0e-\x1f<]+[,;\t][^\x00-\x08\x0e-\x1f]*\Z")
_GIVE_ITS_FORMAT = "Give it the media type or extension of its real format."


def true_format(start: bytes, stated: TableFormat) -> TableFormat:
    """The format that a workbook's first bytes show. Any other file has the stated format.

    Programs name any workbook .xls, and text too, so that Excel opens it.
    """
    if stated not in WORKBOOKS:
        return stated
    shown = _format_shown(start)
    if shown is None and stated == TableFormat.xls and _is_text(start):
        return TableFormat.csv
    # Any zip archive looks like xlsx, and ods does not always start with its own mark.
    is_zip_of_ods = stated == TableFormat.ods and shown == TableFormat.xlsx
    return shown if shown in WORKBOOKS and not is_zip_of_ods else stated


def check_signature(start: bytes, stated: TableFormat) -> None:
    if not start:
        raise InputError(ErrorCode.EMPTY_TABLE, "The file is empty. Check the export that made it.")
    for signature, kind in _NOT_SERVED.items():
        if re.match(signature, start):
            raise _wrong_format(stated, f"it is {kind}.")

    shown = _format_shown(start)
    may_be_one_object = shown == TableFormat.ndjson and not OBJECTS_ON_LINES.search(start)
    if shown in WORKBOOKS and stated in WORKBOOKS:
        return
    if shown == stated or (stated == TableFormat.json and may_be_one_object):
        return
    if shown is not None:
        raise _wrong_format(stated, f"it looks like {shown}. {_GIVE_ITS_FORMAT}")
    if stated not in TEXT_TABLES and _is_text(start):
        raise _wrong_format(stated, f"it holds text. {_GIVE_ITS_FORMAT}")
    if stated not in TEXT_TABLES:
        raise _wrong_format(stated, f"it does not start as that format does. {_GIVE_ITS_FORMAT}")


def _format_shown(start: bytes) -> TableFormat | None:
    return next((each for each in _SIGNATURES if _SIGNATURES[each].match(start)), None)


def _is_text(start: bytes) -> bool:
    """Whether the bytes are delimited cells with no control character, or start as UTF-16 does."""
    return _TEXT.match(start) is not None


def _wrong_format(stated: TableFormat, finding: str) -> InputError:
    return InputError(ErrorCode.WRONG_FORMAT, f"The file is given as {stated}, but {finding}")
