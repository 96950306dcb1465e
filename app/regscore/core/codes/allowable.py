"""The codes that `allow` takes. Each says that the input is meant as it stands."""

from regscore.core.codes.doubts import DoubtCode
from regscore.core.codes.notes import NoteCode
from regscore.core.codes.results import FindingCode

ALLOWABLE = (
    *DoubtCode,
    FindingCode.POSSIBLE_LEAK,
    NoteCode.AUTOCORRELATED_ERRORS,
    NoteCode.REPEATED_ROWS,
)
