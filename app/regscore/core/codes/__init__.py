"""The stable codes that programs read. `docs/codes.md` is written from these enums."""

from regscore.core.codes.base import Code
from regscore.core.codes.errors import ErrorCode
from regscore.core.codes.notes import NoteCode
from regscore.core.codes.results import FindingCode, ReasonCode, UndefinedCode

__all__ = ["Code", "ErrorCode", "FindingCode", "NoteCode", "ReasonCode", "UndefinedCode"]
