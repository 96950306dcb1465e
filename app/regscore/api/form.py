"""The files that a form may upload, and the document that they make together."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath, PureWindowsPath

from regscore.api.multipart import Part, read_parts
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted
from regscore.pipeline.documents import Document
from regscore.readers.stored_summaries import holds_summaries, read_summaries
from regscore.readers.tables.table_format import (
    EXTENSIONS,
    MEDIA_TYPES,
    TableFormat,
    format_of_file,
)
from regscore.schemas.arrays.named import MOST_NAMED_LISTS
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
    main_parts, parts = _uploaded_files(body, boundary)
    main_files = [(part.file_name, Document(part.content, _format_of(part))) for part in main_parts]
    file_names = _file_names([*main_parts, *parts.values()])
    reference = parts.pop(_REFERENCE_PART, None)
    files = {name: Document(part.content, _format_of(part)) for name, part in parts.items()}
    if not main_files:
        detail = "The form has no file. Send the table in the field named file."
        raise InputError(ErrorCode.MISSING_FIELD, detail, MAIN_PART)
    _, main = main_files[0]

    attached = {}
    reference_table = None
    if reference is not None and holds_summaries(reference.content):
        attached["reference"] = read_summaries(reference.content, limits)["summaries"]
    elif reference is not None:
        reference_table = Document(reference.content, _format_of(reference)).as_source(limits)
    return Document(
        main.content,
        main.table_format,
        parameters=parameters,
        second_tables=files,
        attached=attached,
        reference_table=reference_table,
        main_files=main_files if len(main_files) > 1 else (),
        file_names=file_names,
    )


def _file_names(parts: Sequence[Part]) -> dict[str, list[str]]:
    """By the name of their part, and without the folders that some clients send."""
    names: dict[str, list[str]] = {}
    for part in parts:
        if part.file_name:
            names.setdefault(part.name, []).append(PureWindowsPath(part.file_name).name)
    return names


def _uploaded_files(body: bytes, boundary: bytes) -> tuple[list[Part], dict[str, Part]]:
    """The main files, of which a comparison may have one for each model, and the others by name."""
    main_files: list[Part] = []
    files: dict[str, Part] = {}

    def take(part: Part) -> None:
        if part.name not in PARTS:
            known = f"Files are named {', '.join(PARTS)}."
            raise _refusal(part, f"is not known. {known} Options go in the query string.")
        if not part.file_name and part.content in _UNFILLED_CONTENTS:
            return
        if not part.file_name and part.media_type == "text/plain":
            raise _refusal(part, "is text, not a file. With curl, put @ before the file's name.")
        if part.name in files:
            raise _refusal(part, "comes twice. Send one file under that name.")
        if part.name != MAIN_PART:
            files[part.name] = part
            return
        main_files.append(part)
        if len(main_files) > MOST_NAMED_LISTS:
            detail = f"The form has more than {MOST_NAMED_LISTS} files. Compare fewer models."
            raise InputError(ErrorCode.INVALID_VALUE, detail, MAIN_PART)

    read_parts(body, boundary, take)
    return main_files, files


def _refusal(part: Part, problem: str) -> InputError:
    message = Message("The form's part {} {}", quoted(part.name), problem)
    return InputError(ErrorCode.UNKNOWN_FIELD, message, part.name)


def _format_of(part: Part) -> TableFormat | None:
    """None for JSON. The extension comes first, since clients often guess the media type."""
    path = PurePosixPath(part.file_name)
    has_known_extension = path.suffix.lower() in (*EXTENSIONS, ".json")
    has_known_media_type = part.media_type in (*MEDIA_TYPES, "application/json")
    if has_known_media_type and not has_known_extension:
        return MEDIA_TYPES.get(part.media_type)
    return format_of_file(path, part.name)
