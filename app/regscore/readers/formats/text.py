"""A text file as blocks of whole lines, so that memory does not grow with the file."""

import codecs
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.core.phrases import quoted
from regscore.readers.tables.read_job import ReadJob

BLOCK_BYTES = 2**22
_LONGEST_LINE = 2**22
# Python knows these as text encodings, but no file is saved in them and some take quadratic time.
_NOT_FOR_FILES = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined")


def text_blocks(job: ReadJob, *, in_lines: bool = True) -> Generator[bytes]:
    """UTF-8 with no byte-order mark, in one block at least. In lines, each block and each line ends in a line feed."""
    encoding = _parse_encoding(job.layout.encoding)
    size = 0
    with job.open() as file:
        chunks: Iterator[bytes] = iter(partial(job.read_unchanged, file, BLOCK_BYTES), b"")
        if encoding != "utf-8":
            chunks = map(str.encode, codecs.iterdecode(chunks, encoding))
        try:
            for block in _whole_lines(chunks) if in_lines else [b"".join(chunks)]:
                if not block.isascii():
                    block.decode()
                # UTF-16 without its mark is valid UTF-8, with a zero byte beside each letter.
                if not size and b"\0" in block[:4]:
                    raise UnicodeError
                size += len(block)
                job.limits.enforce_body_bytes(size - 1)  # The last line feed may be ours.
                yield block.removeprefix(codecs.BOM_UTF8)
        except UnicodeError:
            way_out = f"Set {option('encoding')} to the one it was saved in, such as cp1252, utf-16 or gbk"
            detail = f"The file is not {encoding} text. {way_out}, or save it as UTF-8."
            raise InputError(ErrorCode.WRONG_ENCODING, detail, "encoding") from None


def _whole_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    chunk = next(chunks, b"")
    for following in chunks:
        # A carriage return at the very end may be the first half of a Windows line end.
        end = (chunk.rfind(b"\n") + 1) or (chunk.rfind(b"\r", 0, -1) + 1)
        if end:
            yield _with_line_feeds(rest + memoryview(chunk)[:end])
            rest = b""
        rest, chunk = rest + chunk[end:], following
        if len(rest) > _LONGEST_LINE:
            detail = f"The file has a line of more than {_LONGEST_LINE:,} bytes. A table has one row a line."
            raise InputError(ErrorCode.LINE_TOO_LONG, detail)
    last = _with_line_feeds(rest + chunk)
    yield last if last.endswith(b"\n") else last + b"\n"


def _with_line_feeds(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def count_lines(block: bytes) -> int:
    # Several times faster than bytes.count.
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def _parse_encoding(name: str | None) -> str:
    if name is None:
        return "utf-8"
    with suppress(LookupError, ValueError):
        encoding = codecs.lookup(name).name
        if encoding not in _NOT_FOR_FILES:
            "a".encode(encoding)  # Fails for codecs such as zlib, which do not make text.
            return encoding
    way_out = f"Set {option('encoding')} to a name such as utf-8, cp1252, utf-16 or gbk."
    raise InputError(ErrorCode.UNKNOWN_ENCODING, f"{quoted(name)} is not a known encoding. {way_out}", "encoding")
