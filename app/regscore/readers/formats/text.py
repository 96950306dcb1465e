"""A text file as UTF-8, with no byte-order mark, and with a line feed for each line end."""

import codecs
import io
from collections.abc import Generator
from contextlib import closing

import numpy as np

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import quoted
from regscore.readers.tables.read_job import ReadJob

BLOCK_BYTES = 2**22
_LONGEST_LINE = 2**22
# Python knows these as text encodings, but no file is saved in them and some take quadratic time.
_NOT_FOR_FILES = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined")


def whole_text(job: ReadJob) -> bytes:
    return b"".join(_decoded_pieces(job))


def text_blocks(job: ReadJob) -> Generator[bytes]:
    """One or more blocks of whole lines, so that memory does not grow with the file."""
    with closing(_decoded_pieces(job)) as pieces:
        unfinished_line = b""
        piece = next(pieces)
        for following in pieces:
            end = piece.rfind(b"\n") + 1
            if end:
                yield unfinished_line + memoryview(piece)[:end]
                unfinished_line = b""
            unfinished_line += piece[end:]
            _enforce_line_length(unfinished_line)
            piece = following
    last_block = unfinished_line + piece
    if not last_block.endswith(b"\n"):
        last_block += b"\n"
    yield last_block


def count_lines(block: bytes) -> int:
    # Several times faster than bytes.count.
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def _decoded_pieces(job: ReadJob) -> Generator[bytes]:
    """One or more pieces of UTF-8.

    Each comes from `BLOCK_BYTES` of the file, which the measure of progress relies on.
    """
    encoding = _parse_encoding(job.options.encoding)
    n_bytes = 0
    with job.open() as file:
        stored = job.read_unchanged(file, BLOCK_BYTES)
        if job.shares_options and _is_utf8_rather_than(encoding, stored):
            encoding = "utf-8"  # The option is meant for another file.
        decoder = _Decoder(encoding)
        while True:
            check_cancelled()
            following = job.read_unchanged(file, BLOCK_BYTES)
            piece = decoder.as_utf8(stored, is_last=not following)
            n_bytes += len(piece)
            job.limits.enforce_body_bytes(n_bytes)
            yield piece
            if not following:
                return
            stored = following


def _is_utf8_rather_than(encoding: str, start: bytes) -> bool:
    """Whether a file that starts so is in UTF-8, and not in the stated encoding.

    Text in another encoding is hardly ever valid UTF-8, unless it is all ASCII.
    """
    if encoding == "utf-8" or b"\0" in start:
        return False
    if start.isascii():
        return encoding.startswith(("utf-16", "utf-32"))
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeError:
        return False
    return True


class _Decoder:
    """The two decoders that `io.TextIOWrapper` has, kept apart so that UTF-8 can stay bytes.

    polars reads bytes, and encoding them again would add a fifth to the time of reading a table.
    """

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        self._characters = codecs.getincrementaldecoder(encoding)()
        self._line_ends = io.IncrementalNewlineDecoder(None, translate=True)
        self._is_at_start = True
        self._has_carriage_returns = False

    def as_utf8(self, stored: bytes, *, is_last: bool) -> bytes:
        try:
            text = self._characters.decode(stored, final=is_last)
            piece = stored if self._encoding == "utf-8" else text.encode()
        except UnicodeError:
            raise _wrong_encoding(self._encoding) from None

        if self._is_at_start:
            self._is_at_start = False
            # UTF-16 without its mark is valid UTF-8, with a zero byte beside each letter.
            if b"\0" in piece[:4]:
                raise _wrong_encoding(self._encoding)
            piece = piece.removeprefix(codecs.BOM_UTF8)

        self._has_carriage_returns |= b"\r" in piece
        if not self._has_carriage_returns:
            return piece
        # Latin-1 has a character for each byte, so all but the line ends come back as they were.
        return self._line_ends.decode(piece.decode("latin-1"), final=is_last).encode("latin-1")


def _enforce_line_length(line: bytes) -> None:
    if len(line) > _LONGEST_LINE:
        detail = (
            f"The file has a line of more than {_LONGEST_LINE:,} bytes. A table has one row a line."
        )
        raise InputError(ErrorCode.LINE_TOO_LONG, detail)


def _wrong_encoding(encoding: str) -> InputError:
    message = Message(
        "The file is not {} text. "
        "Set {} to the one it was saved in, such as cp1252, utf-16 or gbk, or save it as UTF-8.",
        encoding,
        option("encoding"),
    )
    return InputError(ErrorCode.WRONG_ENCODING, message, "encoding")


def _parse_encoding(name: str | None) -> str:
    """Python's own name for an encoding, which is UTF-8 if none is given."""
    if name is None:
        return "utf-8"
    if not _is_text_encoding(name):
        message = Message(
            "{} is not a known encoding. Set {} to a name such as utf-8, cp1252, utf-16 or gbk.",
            quoted(name),
            option("encoding"),
        )
        raise InputError(ErrorCode.UNKNOWN_ENCODING, message, "encoding")
    return codecs.lookup(name).name


def _is_text_encoding(name: str) -> bool:
    try:
        "a".encode(name)  # Fails too for codecs such as zlib, which do not make text.
    except (LookupError, ValueError):
        return False
    return codecs.lookup(name).name not in _NOT_FOR_FILES
