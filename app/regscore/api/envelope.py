"""What a request's headers and query string say about its body, and the document inside it."""

import gzip
import io
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self
from urllib.parse import parse_qs

from python_multipart.multipart import parse_options_header

from regscore.api.form import MULTIPART, read_form
from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted
from regscore.pipeline.documents import Document
from regscore.readers.tables.table_format import MEDIA_TYPES, TableFormat
from regscore.schemas.limits import MIB, Limits

# The types that are read as JSON. `curl -d` calls any body a URL-encoded form.
_JSON_TYPES = frozenset({"", "application/json", "application/x-www-form-urlencoded"})
_SERVED_TYPES = ("application/json", *MEDIA_TYPES, MULTIPART)
_FORMATS_WITH_A_CHARSET = (TableFormat.csv, TableFormat.tsv)


@dataclass(frozen=True)
class Envelope:
    media_type: str
    media_options: Mapping[bytes, bytes]  # such as the charset, or a form's boundary
    is_gzipped: bool
    parameters: dict[str, list[str]]  # of the query string

    @classmethod
    def parse(cls, headers: Mapping[str, str], query: bytes) -> Self:
        """Reads the headers and the query alone, so that a refusal comes before the upload."""
        media_type, media_options = _parse_content_type(headers.get("content-type", ""))
        return cls(
            media_type=media_type,
            media_options=media_options,
            is_gzipped=_is_gzip(headers.get("content-encoding", "")),
            parameters=parse_qs(query.decode(errors="replace"), keep_blank_values=True),
        )

    @property
    def is_plain_json(self) -> bool:
        """Whether the body is JSON that is not compressed and has no query beside it."""
        return self.media_type in _JSON_TYPES and not self.is_gzipped and not self.parameters

    def unwrap(self, body: bytes, limits: Limits) -> Document:
        """The document in the body: unpacked, and split into its files if it is a form."""
        if self.is_gzipped:
            body = _gunzip(body, limits)
        if self.media_type == MULTIPART:
            boundary = self.media_options.get(b"boundary", b"")
            document = read_form(body, boundary, self.parameters, limits)
        else:
            document = self._whole_body(body)

        is_json = document.table_format is None
        if is_json and self.parameters:
            return self._as_json_table(document, limits)
        return document

    def _whole_body(self, body: bytes) -> Document:
        """The body as one document. Its charset is its `encoding`, unless the query gives one."""
        table_format = MEDIA_TYPES.get(self.media_type)
        parameters = self.parameters
        charset = self.media_options.get(b"charset")
        if charset is not None and table_format in _FORMATS_WITH_A_CHARSET:
            parameters = {"encoding": [charset.decode("latin-1")]} | parameters
        return Document(body, table_format, parameters)

    def _as_json_table(self, document: Document, limits: Limits) -> Document:
        """Marks JSON as a table, and refuses a JSON request: that takes no query parameters."""
        try:
            request_fields = document.request_fields(limits)
        except InputError as error:
            if error.code == ErrorCode.INVALID_JSON and self._may_be_unlabelled_table(document):
                raise self._unexpected_parameter() from None
            raise
        if request_fields is not None:
            raise self._unexpected_parameter()
        return replace(document, table_format=TableFormat.json)

    def _may_be_unlabelled_table(self, document: Document) -> bool:
        """Whether a body that is not valid JSON may be a table, such as CSV from `curl -d`."""
        body = document.content
        opens_an_object = isinstance(body, bytes) and body.startswith(b"{")
        return self.media_type != MULTIPART and not opens_an_object

    def _unexpected_parameter(self) -> InputError:
        name = next(iter(self.parameters))
        message = Message(
            "The query parameter {} cannot go with a JSON request: put options in the body. "
            "If the body is a table, check that it is whole, and give its Content-Type, "
            "such as text/csv.",
            quoted(name),
        )
        return InputError(ErrorCode.UNEXPECTED_PARAMETER, message, name)


@lru_cache(maxsize=16)
def _parse_content_type(header: str) -> tuple[str, Mapping[bytes, bytes]]:
    """The media type in lower case, and its options. Refuses a type that is not served."""
    name, options = parse_options_header(header)
    media_type = name.decode("latin-1").strip().lower()
    if media_type not in _JSON_TYPES and media_type not in _SERVED_TYPES:
        message = Message(
            "The Content-Type {} is not served. Use one of {}.",
            quoted(media_type),
            ", ".join(_SERVED_TYPES),
        )
        raise InputError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, message)
    return media_type, options


def _is_gzip(content_encoding: str) -> bool:
    encoding = content_encoding.strip().lower()
    if encoding in ("gzip", "x-gzip"):
        return True
    if encoding in ("", "identity"):
        return False
    message = Message("The Content-Encoding {} is not served. Use gzip, or none.", quoted(encoding))
    raise InputError(ErrorCode.UNSUPPORTED_ENCODING, message)


def _gunzip(body: bytes, limits: Limits) -> bytes:
    """Unpacks in pieces, so that a body past the limit is refused before it fills memory."""
    unpacked = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as stream:
            while piece := stream.read(MIB):
                check_cancelled()
                unpacked.write(piece)
                limits.enforce_body_bytes(unpacked.tell())
    except (OSError, EOFError, zlib.error):
        detail = (
            "The body is not whole gzip data, though Content-Encoding says gzip. "
            "Send it again, or without that."
        )
        raise InputError(ErrorCode.INVALID_GZIP, detail) from None
    return unpacked.getvalue()
