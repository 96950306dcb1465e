"""What a request's headers and query string say about its body, and the body unwrapped accordingly."""

import base64
import binascii
import gzip
import io
import quopri
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from email.message import Message
from email.utils import collapse_rfc2231_value
from functools import lru_cache
from pathlib import PurePosixPath
from urllib.parse import parse_qs

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.phrases import quoted
from regscore.pipeline.documents import Document, read_summaries
from regscore.readers.tables.table_format import (
    EXTENSIONS,
    MEDIA_TYPES,
    TableFormat,
    format_of_file,
)
from regscore.schemas.fields import COMPANIONS
from regscore.schemas.limits import Limits

MULTIPART = "multipart/form-data"
MAIN_PART = "file"
PARTS = (MAIN_PART, *COMPANIONS, "reference")

# `curl -d` sends the last of these.
_JSON_TYPES = frozenset({"", "application/json", "application/x-www-form-urlencoded"})
_TEXT_FORMATS = (TableFormat.csv, TableFormat.tsv)
# What a browser and Swagger UI send for a file input that was left alone.
_UNFILLED = (b"", b"string")
_TRANSFER_ENCODINGS: dict[str, Callable[[bytes], bytes]] = {
    "base64": base64.b64decode,
    "quoted-printable": quopri.decodestring,
}


@dataclass(frozen=True)
class Envelope:
    media_type: str
    media_options: Mapping[bytes, bytes]
    is_gzipped: bool
    parameters: dict[str, list[str]]

    @classmethod
    def parse(cls, headers: Mapping[bytes, bytes], query: bytes) -> "Envelope":
        """Needs no byte of the body, so a refusal comes before the upload."""
        media_type, media_options = _content_type(headers.get(b"content-type", b""))
        encoding = headers.get(b"content-encoding", b"identity").decode("latin-1").strip().lower()
        if encoding not in ("", "identity", "gzip", "x-gzip"):
            detail = f"The Content-Encoding {quoted(encoding)} is not served. Use gzip, or none."
            raise InputError(ErrorCode.UNSUPPORTED_ENCODING, detail)
        parameters = parse_qs(query.decode(errors="replace"), keep_blank_values=True) if query else {}
        return cls(media_type, media_options, encoding.endswith("gzip"), parameters)

    @property
    def is_plain_json(self) -> bool:
        return self.media_type in _JSON_TYPES and not self.is_gzipped and not self.parameters

    def unwrap(self, body: bytes, limits: Limits) -> Document:
        if self.is_gzipped:
            body = _gunzip(body, limits)
        if self.media_type == MULTIPART:
            parts = _uploaded_files(body, self.media_options.get(b"boundary"))
            main = parts.pop(MAIN_PART)
            if (reference := parts.pop("reference", None)) and isinstance(reference.content, bytes):
                main = replace(main, attached={"reference": read_summaries(reference.content, limits)["summaries"]})
            return self._checked(replace(main, parameters=self.parameters, companions=parts), limits)
        table_format, parameters = MEDIA_TYPES.get(self.media_type), self.parameters
        if table_format in _TEXT_FORMATS and b"charset" in self.media_options:
            parameters = {"encoding": [self.media_options[b"charset"].decode("latin-1")], **parameters}
        return self._checked(Document(body, table_format, parameters), limits)

    def _checked(self, document: Document, limits: Limits) -> Document:
        """With JSON, parameters are for a table alone."""
        if document.table_format is not None or not self.parameters:
            return document
        try:
            is_table = document.as_request(limits) is None
        except InputError as error:
            if error.code != ErrorCode.INVALID_JSON:
                raise
            if self.media_type == MULTIPART or (isinstance(document.content, bytes) and document.content[:1] == b"{"):
                raise
            is_table = False  # Most often CSV that curl -d sent, which the refusal speaks of.
        if not is_table:
            name = next(iter(self.parameters))
            detail = (
                f"The query parameter {quoted(name)} cannot go with a JSON request: put options in the body. "
                "If the body is a table, check that it is whole, and give its Content-Type, such as text/csv."
            )
            raise InputError(ErrorCode.UNEXPECTED_PARAMETER, detail, name)
        return replace(document, table_format=TableFormat.json)


@lru_cache(maxsize=16)
def _content_type(header: bytes) -> tuple[str, Mapping[bytes, bytes]]:
    name, options = parse_options_header(header)
    media_type = name.decode("latin-1").strip().lower()
    if media_type not in _JSON_TYPES and media_type not in MEDIA_TYPES and media_type != MULTIPART:
        served = ", ".join(["application/json", *MEDIA_TYPES, MULTIPART])
        detail = f"The Content-Type {quoted(media_type)} is not served. Use one of {served}."
        raise InputError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, detail)
    return media_type, options


def _gunzip(body: bytes, limits: Limits) -> bytes:
    plain = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as stream:
            while piece := stream.read(2**20):
                plain.write(piece)
                limits.enforce_body_bytes(plain.tell())
    except (OSError, EOFError, zlib.error):
        detail = "The body is not whole gzip data, though Content-Encoding says gzip. Send it again, or without that."
        raise InputError(ErrorCode.INVALID_GZIP, detail) from None
    return plain.getvalue()


def _uploaded_files(body: bytes, boundary: bytes | None) -> dict[str, Document]:
    files: dict[str, Document] = {}

    def take(headers: Message, content: bytes) -> None:
        name = collapse_rfc2231_value(headers.get_param("name", "", "content-disposition"))
        file_name, media_type = _file_name(headers), headers.get_content_type()
        if name in PARTS and not file_name and content in _UNFILLED:
            return
        if name in files or name not in PARTS or (not file_name and media_type == "text/plain"):
            detail = (
                f"The form has a part {quoted(name)}, but takes one file named {' and one named '.join(PARTS)}. "
                "Options go in the query string."
            )
            raise InputError(ErrorCode.UNKNOWN_FIELD, detail, name)
        files[name] = Document(content, _format_of_part(PurePosixPath(file_name), media_type))

    _read_form(body, boundary, take)
    if MAIN_PART not in files:
        raise InputError(
            ErrorCode.MISSING_FIELD, "The form has no file. Send the table in the field named file.", "file"
        )
    return files


def _read_form(body: bytes, boundary: bytes | None, take: Callable[[Message, bytes], None]) -> None:
    """The library's own form parser drops `filename*`, and takes any part with no file name for a short text."""
    headers, ended = [Message()], []
    name: list[bytes] = []
    value: list[bytes] = []
    content: list[bytes] = []

    def end_header() -> None:
        headers[-1][_drained(name).decode("latin-1")] = _drained(value).decode(errors="replace").strip()

    def end_part() -> None:
        decode = _TRANSFER_ENCODINGS.get(headers[-1].get("content-transfer-encoding", "").lower(), bytes)
        take(headers.pop(), decode(_drained(content)))
        headers.append(Message())

    with suppress(FormParserError, binascii.Error):
        parser = MultipartParser(
            boundary or b"",
            {
                "on_header_field": lambda data, start, end: name.append(data[start:end]),
                "on_header_value": lambda data, start, end: value.append(data[start:end]),
                "on_header_end": end_header,
                "on_part_data": lambda data, start, end: content.append(data[start:end]),
                "on_part_end": end_part,
                "on_end": lambda: ended.append(True),
            },
        )
        parser.write(body)
    if not ended:
        raise InputError(ErrorCode.INVALID_MULTIPART, "The multipart body is malformed or cut short. Send it again.")


def _drained(pieces: list[bytes]) -> bytes:
    joined = b"".join(pieces)
    pieces.clear()
    return joined


def _file_name(headers: Message) -> str:
    """`filename*` is listed last. Beside it, .NET sends a `filename` that is encoded past recognition."""
    names = [value for key, value in headers.get_params([], "content-disposition") if key == "filename"]
    return collapse_rfc2231_value(names[-1]) if names else ""


def _format_of_part(name: PurePosixPath, media_type: str) -> TableFormat | None:
    """The extension comes first, since clients often guess the media type."""
    if name.suffix.lower() not in (*EXTENSIONS, ".json") and media_type in (*MEDIA_TYPES, "application/json"):
        return MEDIA_TYPES.get(media_type)
    return format_of_file(name)
