"""Splits a multipart body into its parts, in memory.

Starlette's `Request.form()` is not used, for three reasons. It writes each file over 1 MB to the
temporary folder. It silently drops a part that is cut short. And it treats a part as a short text
field if it has no `filename`, though .NET may send only `filename*`.
"""

import base64
import binascii
import quopri
from collections.abc import Callable
from contextlib import suppress
from email.message import Message as MimeHeaders
from email.utils import collapse_rfc2231_value
from typing import NamedTuple

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError


class FormPart(NamedTuple):
    name: str
    file_name: str  # empty if it has none
    media_type: str  # "text/plain" if it gives none
    content: bytes


def read_parts(body: bytes, boundary: bytes, take: Callable[[FormPart], None]) -> None:
    """Calls `take` as each part ends, so that it can refuse one before the rest are read."""
    collector = _PartCollector(take)
    with suppress(FormParserError, binascii.Error):  # Then the end is not reached: see below.
        parser = MultipartParser(
            boundary,
            {
                "on_header_field": collector.on_header_field,
                "on_header_value": collector.on_header_value,
                "on_header_end": collector.on_header_end,
                "on_part_data": collector.on_part_data,
                "on_part_end": collector.on_part_end,
                "on_end": collector.on_end,
            },
        )
        parser.write(body)
    if not collector.has_ended:
        detail = "The multipart body is malformed or cut short. Send it again."
        raise InputError(ErrorCode.INVALID_MULTIPART, detail)


class _PartCollector:
    """The parser's callbacks. The parser may deliver a header or a content in several pieces."""

    def __init__(self, take: Callable[[FormPart], None]) -> None:
        self.has_ended = False
        self._take = take
        self._header_name = b""
        self._header_value = b""
        self._headers = MimeHeaders()
        self._pieces: list[bytes] = []

    def on_header_field(self, data: bytes, start: int, end: int) -> None:
        self._header_name += data[start:end]

    def on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._header_value += data[start:end]

    def on_header_end(self) -> None:
        name = self._header_name.decode("latin-1")
        self._headers[name] = self._header_value.decode(errors="replace").strip()
        self._header_name = b""
        self._header_value = b""

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        self._pieces.append(data[start:end])

    def on_part_end(self) -> None:
        headers = self._headers
        content = b"".join(self._pieces)
        self._headers = MimeHeaders()
        self._pieces = []
        part = FormPart(
            name=_disposition(headers, "name"),
            file_name=_disposition(headers, "filename"),
            media_type=headers.get_content_type(),
            content=_decoded(content, headers),
        )
        self._take(part)

    def on_end(self) -> None:
        self.has_ended = True


def _disposition(headers: MimeHeaders, parameter: str) -> str:
    """A parameter of the Content-Disposition header, or "" if it is absent."""
    parameters = headers.get_params([], header="content-disposition")
    values = [value for name, value in parameters if name == parameter]
    if not values:
        return ""
    # `filename*` is listed last. The plain `filename` that .NET sends beside it is garbled.
    return collapse_rfc2231_value(values[-1])


def _decoded(content: bytes, headers: MimeHeaders) -> bytes:
    encoding = headers.get("content-transfer-encoding", "").lower()
    if encoding == "base64":
        return base64.b64decode(content)
    if encoding == "quoted-printable":
        return quopri.decodestring(content)
    return content
