"""The files that a form may upload, and the document that they make together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath, PureWindowsPath

from regscore.api.multipart import FormPart, read_parts
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted
from regscore.pipeline.documents import Document, ModelFile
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
_PART_NAMES = (MAIN_PART, *SECOND_TABLES, _REFERENCE_PART)

# What a browser and Swagger UI send for a file input that was left alone.
_UNFILLED_CONTENTS = (b"", b"string")


def read_form(
    body: bytes, boundary: bytes, parameters: Mapping[str, Sequence[str]], limits: Limits
) -> Document:
    """The form's main file as a document, with the query's parameters and the other files."""
    files = _UploadedFiles()
    read_parts(body, boundary, files.add)

    main_files = [ModelFile(part.file_name, _as_document(part)) for part in files.main]
    second_tables = {
        name: _as_document(part) for name, part in files.others.items() if name in SECOND_TABLES
    }
    if not main_files:
        detail = "The form has no file. Send the table in the field named file."
        raise InputError(ErrorCode.MISSING_FIELD, detail, MAIN_PART)

    document = replace(
        main_files[0].document,
        parameters=parameters,
        second_tables=second_tables,
        model_files=main_files if len(main_files) > 1 else (),
        file_names=files.file_names(),
    )
    if _REFERENCE_PART in files.others:
        return _with_reference(document, files.others[_REFERENCE_PART], limits)
    return document


class _UploadedFiles:
    """Gathers a form's parts as they are read, and refuses one that has no place in it."""

    def __init__(self) -> None:
        self.main: list[FormPart] = []  # A comparison may have one for each model.
        self.others: dict[str, FormPart] = {}  # by the part's name

    def add(self, part: FormPart) -> None:
        if part.name not in _PART_NAMES:
            known = f"Files are named {', '.join(_PART_NAMES)}."
            raise _refusal(part, f"is not known. {known} Options go in the query string.")
        if not part.file_name and part.content in _UNFILLED_CONTENTS:
            return
        if not part.file_name and part.media_type == "text/plain":
            raise _refusal(part, "is text, not a file. With curl, put @ before the file's name.")
        if part.name in self.others:
            raise _refusal(part, "comes twice. Send one file under that name.")
        if part.name != MAIN_PART:
            self.others[part.name] = part
            return
        self.main.append(part)
        if len(self.main) > MOST_NAMED_LISTS:
            detail = f"The form has more than {MOST_NAMED_LISTS} files. Compare fewer models."
            raise InputError(ErrorCode.INVALID_VALUE, detail, MAIN_PART)

    def file_names(self) -> dict[str, list[str]]:
        """The files' names by their part's name, without the folders that some clients send."""
        names: dict[str, list[str]] = {}
        for part in (*self.main, *self.others.values()):
            if part.file_name:
                file_name = PureWindowsPath(part.file_name).name  # It knows both kinds of slash.
                names.setdefault(part.name, []).append(file_name)
        return names


def _with_reference(document: Document, reference: FormPart, limits: Limits) -> Document:
    """The document with a reference file, which holds either summaries or a table."""
    if holds_summaries(reference.content):
        summaries = read_summaries(reference.content, limits)["summaries"]
        return replace(document, typed_options={"reference": summaries})
    return replace(document, reference_table=_as_document(reference).as_source(limits))


def _as_document(part: FormPart) -> Document:
    return Document(part.content, _format_of(part))


def _refusal(part: FormPart, problem: str) -> InputError:
    message = Message("The form's part {} {}", quoted(part.name), problem)
    return InputError(ErrorCode.UNKNOWN_FIELD, message, part.name)


def _format_of(part: FormPart) -> TableFormat | None:
    """The part's table format, or None for JSON.

    The file's extension counts before the media type, which clients often only guess.
    """
    path = PurePosixPath(part.file_name)
    has_known_extension = path.suffix.lower() in (*EXTENSIONS, ".json")
    has_known_media_type = part.media_type in (*MEDIA_TYPES, "application/json")
    if has_known_media_type and not has_known_extension:
        return MEDIA_TYPES.get(part.media_type)
    return format_of_file(path, part.name)
