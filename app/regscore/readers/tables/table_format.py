"""The table formats, with their media types and their extensions."""

from enum import StrEnum
from pathlib import PurePath

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted


class TableFormat(StrEnum):
    csv = "csv"
    tsv = "tsv"
    ndjson = "ndjson"
    json = "json"
    parquet = "parquet"
    arrow = "arrow"
    xlsx = "xlsx"
    xls = "xls"
    ods = "ods"


DELIMITED_TABLES = (TableFormat.csv, TableFormat.tsv)
WORKBOOKS = (TableFormat.xlsx, TableFormat.xls, TableFormat.ods)
TEXT_TABLES = (*DELIMITED_TABLES, TableFormat.ndjson, TableFormat.json)
# A cell of these can hold an object or a list, as a log's do.
NESTING_TABLES = (TableFormat.ndjson, TableFormat.json, TableFormat.parquet, TableFormat.arrow)

# JSON is in neither list, since it may be a request.
MEDIA_TYPES = {
    "text/csv": TableFormat.csv,
    "text/tab-separated-values": TableFormat.tsv,
    "application/x-ndjson": TableFormat.ndjson,
    "application/vnd.apache.parquet": TableFormat.parquet,
    "application/vnd.apache.arrow.stream": TableFormat.arrow,
    "application/vnd.apache.arrow.file": TableFormat.arrow,
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": TableFormat.xlsx,
    "application/vnd.ms-excel": TableFormat.xls,
    "application/vnd.oasis.opendocument.spreadsheet": TableFormat.ods,
}
EXTENSIONS = {
    ".csv": TableFormat.csv,
    ".txt": TableFormat.csv,
    ".tsv": TableFormat.tsv,
    ".tab": TableFormat.tsv,
    ".ndjson": TableFormat.ndjson,
    ".jsonl": TableFormat.ndjson,
    ".parquet": TableFormat.parquet,
    ".pq": TableFormat.parquet,
    ".arrow": TableFormat.arrow,
    ".arrows": TableFormat.arrow,
    ".feather": TableFormat.arrow,
    ".ipc": TableFormat.arrow,
    ".xlsx": TableFormat.xlsx,
    ".xls": TableFormat.xls,
    ".ods": TableFormat.ods,
}
_OTHER_WORKBOOKS = (".xlsb", ".xlsm", ".numbers")


def format_of_file(path: PurePath, field: str = "file") -> TableFormat | None:
    """By the extension; None for JSON. A refusal names the `field`."""
    extension = path.suffix.lower()
    if extension == ".json" or extension in EXTENSIONS:
        return EXTENSIONS.get(extension)
    if extension in _OTHER_WORKBOOKS:
        message = Message(
            "{} is a kind of workbook that is not served. Open it and save it as .xlsx.",
            quoted(path.name),
        )
    else:
        message = Message(
            "The name {} does not tell a format that is served. It must end in one of {}.",
            quoted(path.name),
            ", ".join([*EXTENSIONS, ".json"]),
        )
    raise InputError(ErrorCode.UNSUPPORTED_FILE_TYPE, message, field)
