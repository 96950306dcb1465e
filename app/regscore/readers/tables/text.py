"""A text file as blocks of whole lines, so that memory does not grow with the file."""

import codecs
import io
from collections.abc import Generator

import numpy as np

from regscore.core.errors import InputError, TooLargeError, UnreadableError, quoted
from regscore.readers.tables.job import Job

BLOCK_CHARACTERS = 2**21
_LONGEST_LINE = 2**22
# Python knows these as text encodings, but no file is saved in them and some take quadratic time.
_NOT_FOR_FILES = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined")


def text_blocks(job: Job) -> Generator[bytes]:
    """UTF-8 with no byte-order mark, in which every line ends in a line feed."""
    encoding = _checked_encoding(job.layout.encoding)
    size = 0
    with io.TextIOWrapper(job.open(), encoding) as file:
        try:
            while text := file.read(BLOCK_CHARACTERS):
                rest_of_line = file.readline(_LONGEST_LINE)
                if len(rest_of_line) == _LONGEST_LINE:
                    detail = (
                        f"The file has a line of more than {_LONGEST_LINE:,} characters. A table has one row a line."
                    )
                    raise TooLargeError("line_too_long", detail)
                block = (text + rest_of_line).encode()
                if not size:
                    block = block.removeprefix(codecs.BOM_UTF8)
                    # UTF-16 without its mark is valid UTF-8, with a zero byte beside each letter.
                    if b"\0" in block[:4]:
                        raise UnicodeError
                size += len(block)
                job.limits.enforce_body_bytes(size)
                yield block if block.endswith(b"\n") else block + b"\n"
        except UnicodeError:
            raise UnreadableError(
                "wrong_encoding",
                f"The file is not {encoding} text. Set encoding to the one it was saved in, such as cp1252, "
                "utf-16 or gbk, or save it as UTF-8.",
                "encoding",
            ) from None


def count_lines(block: bytes) -> int:
    # Several times faster than bytes.count.
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def _checked_encoding(name: str | None) -> str:
    if name is None:
        return "utf-8"
    try:
        encoding = codecs.lookup(name).name
        if encoding not in _NOT_FOR_FILES:
            "a".encode(encoding)  # Fails for codecs such as zlib, which do not make text.
            return encoding
    except (LookupError, ValueError):
        pass
    detail = f"{quoted(name)} is not a known encoding. Set encoding to a name such as utf-8, cp1252, utf-16 or gbk."
    raise InputError("unknown_encoding", detail, "encoding")
