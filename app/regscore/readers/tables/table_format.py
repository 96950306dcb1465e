"""The table formats, and how a request or a file name says which one it is."""

from enum import StrEnum
from pathlib import PurePath

from regscore.core.errors import UnknownFormatError
from regscore.core.messages import quoted


class TableFormat(StrEnum):
    csv = "csv"
    tsv = "tsv"
    ndjson = "ndjson"
    json = "json"
    parquet = "parquet"
    arrow = "arrow"
    xlsx = "xlsx"


# The media types of each, and its extensions.
_NAMES = {
    TableFormat.csv: (["text/csv"], [".csv", ".txt"]),
    TableFormat.tsv: (["text/tab-separated-values"], [".tsv", ".tab"]),
    TableFormat.ndjson: (["application/x-ndjson"], [".ndjson", ".jsonl"]),
    TableFormat.parquet: (["application/vnd.apache.parquet"], [".parquet", ".pq"]),
    TableFormat.arrow: (
        ["application/vnd.apache.arrow.stream", "application/vnd.apache.arrow.file"],
        [".arrow", ".arrows", ".feather", ".ipc"],
    ),
    TableFormat.xlsx: (["application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"], [".xlsx"]),
}
MEDIA_TYPES = {name: each for each, (media_types, _) in _NAMES.items() for name in media_types}
EXTENSIONS = {name: each for each, (_, extensions) in _NAMES.items() for name in extensions}


def format_of_file(path: PurePath) -> TableFormat | None:
    """By the extension; None for JSON, which may be a request or a table."""
    extension = path.suffix.lower()
    if extension != ".json" and extension not in EXTENSIONS:
        known = ", ".join([*EXTENSIONS, ".json"])
        detail = f"The name {quoted(path.name)} does not tell a format that is served. It must end in one of {known}."
        if extension in (".xls", ".xlsb", ".xlsm", ".ods", ".numbers"):
            detail = f"{quoted(path.name)} is a kind of workbook that is not served. Open it and save it as .xlsx."
        raise UnknownFormatError("unsupported_file_type", detail, "file")
    return EXTENSIONS.get(extension)
