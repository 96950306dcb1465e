"""Refuses a file whose first bytes show that it is not of the format that it is given as."""

import re

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.readers.tables.table_format import TEXT_TABLES, TableFormat

OPENS_RECORDS = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*\{")
# No single JSON value has this in it.
OBJECTS_ON_LINES = re.compile(rb"\}[ \t\r]*\n\s*\{")

_SIGNATURES = {
    TableFormat.parquet: re.compile(rb"PAR1[\x00-\x08\x15]"),
    TableFormat.arrow: re.compile(rb"ARROW1\0\0|\xff\xff\xff\xff"),
    TableFormat.xlsx: re.compile(rb"PK\x03\x04"),
    TableFormat.ndjson: re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"[^"]*"\s*:'),
    TableFormat.json: OPENS_RECORDS,
}
_NOT_SERVED = {
    rb"\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY": "compressed. Unpack it first",
    rb"\xd0\xcf\x11\xe0": "an xls workbook, or one with a password. Open it and save it as .xlsx",
    rb"(?s)PK\x03\x04.{26}mimetype.*opendocument": "an ods workbook. Open it and save it as .xlsx",
    rb"(?i)\s*<(!doctype|html|\?xml|table)": (
        "HTML or XML. Export the table itself, as csv for example"
    ),
}
_GIVE_ITS_FORMAT = "Give it the media type or extension of its real format."


def check_signature(start: bytes, stated: TableFormat) -> None:
    if not start:
        raise InputError(ErrorCode.EMPTY_TABLE, "The file is empty. Check the export that made it.")
    for signature, kind in _NOT_SERVED.items():
        if re.match(signature, start):
            raise _wrong_format(stated, f"it is {kind}.")

    shown = next((each for each in _SIGNATURES if _SIGNATURES[each].match(start)), None)
    may_be_one_object = shown == TableFormat.ndjson and not OBJECTS_ON_LINES.search(start)
    if shown == stated or (stated == TableFormat.json and may_be_one_object):
        return
    if shown is not None:
        raise _wrong_format(stated, f"it looks like {shown}. {_GIVE_ITS_FORMAT}")
    if stated not in TEXT_TABLES:
        raise _wrong_format(stated, f"it does not start as that format does. {_GIVE_ITS_FORMAT}")


def _wrong_format(stated: TableFormat, finding: str) -> InputError:
    return InputError(ErrorCode.WRONG_FORMAT, f"The file is given as {stated}, but {finding}")
