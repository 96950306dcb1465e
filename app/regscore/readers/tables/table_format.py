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


MEDIA_TYPES: dict[str, TableFormat] = {
    "text/csv": TableFormat.csv,
    "text/tab-separated-values": TableFormat.tsv,
    "application/x-ndjson": TableFormat.ndjson,
    "application/vnd.apache.parquet": TableFormat.parquet,
    "application/vnd.apache.arrow.stream": TableFormat.arrow,
    "application/vnd.apache.arrow.file": TableFormat.arrow,
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": TableFormat.xlsx,
}

EXTENSIONS: dict[str, TableFormat] = {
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
}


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
