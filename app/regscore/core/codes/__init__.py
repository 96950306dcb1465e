"""The stable codes that programs read. `docs/codes.md` is written from these enums."""

from regscore.core.codes.base import Code
from regscore.core.codes.doubts import DoubtCode
from regscore.core.codes.errors import ErrorCode
from regscore.core.codes.notes import NoteCode
from regscore.core.codes.results import FindingCode, ReasonCode, UndefinedCode

__all__ = [
    "Code",
    "DoubtCode",
    "ErrorCode",
    "FindingCode",
    "NoteCode",
    "ReasonCode",
    "UndefinedCode",
    "refusal_code",
]


def refusal_code(text: str) -> ErrorCode | DoubtCode:
    """From the `code` of an `InputError`."""
    return DoubtCode(text) if text in list(DoubtCode) else ErrorCode(text)
