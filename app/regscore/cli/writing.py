"""Writes text to files and to standard output: all of it, or with an error."""

import errno
import json
import os
import secrets
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO


def json_text(reply: object) -> str:
    return json.dumps(reply, indent=2) + "\n"


def print_text(text: str) -> None:
    # A reader such as `head` may have seen enough. The exit status must still be the decision's.
    with _naming("Standard output"), suppress(BrokenPipeError), _standard_output() as output:
        output.write(text)


def _standard_output() -> TextIO:
    """A new stream, because an unbuffered sys.stdout takes a short write for a whole one."""
    encoding = sys.stdout.encoding
    return open(
        sys.stdout.fileno(), "w", encoding=encoding, errors="backslashreplace", closefd=False
    )


def write_files(texts: Mapping[Path, str]) -> None:
    """Writes a draft beside each file, and renames none until all are written.

    A target that a draft cannot replace, such as a pipe, is written directly.
    """
    with ExitStack() as cleanup:
        drafts = {}
        for path, text in texts.items():
            with _naming(path):
                if _is_replaceable(path):
                    draft = path.resolve().with_name(f".regscore-{secrets.token_hex(8)}.tmp")
                    cleanup.callback(draft.unlink, missing_ok=True)
                    _write_draft(draft, text, path)
                    drafts[path] = draft
                else:
                    path.write_bytes(text.encode())
        for path, draft in drafts.items():
            with _naming(path):
                _replace(path.resolve(), draft)


def is_open_as(path: Path, descriptor: int) -> bool:
    """Whether the path leads to the file that this process has open as `descriptor`."""
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except OSError:
        return False


def _is_replaceable(path: Path) -> bool:
    """Whether a draft can be renamed over the path.

    That rules out a device, a pipe, what /dev/stdout leads to, and a file in a read-only folder.
    """
    if not path.exists():
        return True
    is_standard_output = is_open_as(path, descriptor=1)
    return path.is_file() and not is_standard_output and os.access(path.resolve().parent, os.W_OK)


def _write_draft(draft: Path, text: str, target: Path) -> None:
    with draft.open("xb") as file:
        if target.exists():
            shutil.copymode(target, draft)
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())  # some file systems tell of a full disk no sooner


def _replace(target: Path, draft: Path) -> None:
    try:
        draft.replace(target)
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
        # A file that is mounted into a container cannot be renamed over.
        shutil.copyfile(draft, target)


@contextmanager
def _naming(target: Path | str) -> Iterator[None]:
    """Puts the target's name on an error, which would otherwise name the draft or nothing."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None
