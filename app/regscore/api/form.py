"""The files that a form may upload, and the document that they make together."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from regscore.api.multipart import Part, read_parts
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted
from regscore.pipeline.documents import Document, read_summaries
from regscore.readers.tables.table_format import (
    EXTENSIONS,
    MEDIA_TYPES,
    TableFormat,
    format_of_file,
)
from regscore.schemas.limits import Limits
from regscore.schemas.requests import SECOND_TABLES

MULTIPART = "multipart/form-data"
MAIN_PART = "file"
_REFERENCE_PART = "reference"
PARTS = (MAIN_PART, *SECOND_TABLES, _REFERENCE_PART)

# What a browser and Swagger UI send for a file input that was left alone.
_UNFILLED_CONTENTS = (b"", b"string")


def read_form(
    body: bytes, boundary: bytes, parameters: Mapping[str, Sequence[str]], limits: Limits
) -> Document:
    """The main file, with the query's parameters and the other files attached."""
    parts = _uploaded_files(body, boundary)
    files = {name: Document(part.content, _format_of(part)) for name, part in parts.items()}
    if MAIN_PART not in files:
        detail = "The form has no file. Send the table in the field named file."
        raise InputError(ErrorCode.MISSING_FIELD, detail, MAIN_PART)
    main = files.pop(MAIN_PART)

    attached = {}
    if _REFERENCE_PART in files:
        del files[_REFERENCE_PART]
        reference = read_summaries(parts[_REFERENCE_PART].content, limits)
        attached["reference"] = reference["summaries"]
    return Document(
        main.content,
        main.table_format,
        parameters=parameters,
        second_tables=files,
        attached=attached,
    )


def _uploaded_files(body: bytes, boundary: bytes) -> dict[str, Part]:
    files: dict[str, Part] = {}

    def take(part: Part) -> None:
        if part.name not in PARTS:
            raise _unexpected(part)
        if not part.file_name and part.content in _UNFILLED_CONTENTS:
            return
        is_text_field = not part.file_name and part.media_type == "text/plain"
        if is_text_field or part.name in files:
            raise _unexpected(part)
        files[part.name] = part

    read_parts(body, boundary, take)
    return files


def _unexpected(part: Part) -> InputError:
    message = Message(
        "The form has a part {}, but takes one file named {}. Options go in the query string.",
        quoted(part.name),
        " and one named ".join(PARTS),
    )
    return InputError(ErrorCode.UNKNOWN_FIELD, message, part.name)


def _format_of(part: Part) -> TableFormat | None:
    """None for JSON. The extension comes first, since clients often guess the media type."""
    path = PurePosixPath(part.file_name)
    has_known_extension = path.suffix.lower() in (*EXTENSIONS, ".json")
    has_known_media_type = part.media_type in (*MEDIA_TYPES, "application/json")
    if has_known_media_type and not has_known_extension:
        return MEDIA_TYPES.get(part.media_type)
    return format_of_file(path)
