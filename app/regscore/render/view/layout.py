"""What a view is made of. Each format spells and escapes its texts in its own way."""

from collections.abc import Sequence, Sized
from fractions import Fraction
from itertools import chain
from typing import Literal, NamedTuple

from regscore.core.messages import Wording
from regscore.core.phrases import counted
from regscore.core.rounding import Estimate

Tone = Literal["good", "caution", "bad", "neutral"]


class Cell(NamedTuple):
    text: Wording
    detail: str = ""  # in smaller type, such as an interval
    tone: Tone | None = None  # of the detail if there is one, and otherwise of the text


class Whisker(NamedTuple):
    """A dot with its interval, as positions in percent of a cell's width."""

    reference: float | None  # where an upright line is drawn
    value: float
    ends: Sequence[float]


class TextColumn(NamedTuple):
    heading: Wording
    cells: Sequence[Cell]
    is_number: bool = False
    is_extra: bool = False  # for the report alone, which has the room
    whiskers: Sequence[Whisker | None] = ()


class TextTable(NamedTuple):
    columns: Sequence[TextColumn]
    title: Wording = ""
    left_out: str = ""  # a sentence on what did not fit

    @property
    def main_columns(self) -> list[TextColumn]:
        return [column for column in self.columns if not column.is_extra]


class Section(NamedTuple):
    name: str  # its id in a page
    title: Wording
    hint: str = ""  # how to read it, for the report
    lines: Sequence[Wording] = ()
    tables: Sequence[TextTable] = ()
    left_out: str = ""


class View(NamedTuple):
    """A reply as people are shown it, in this order."""

    headline: Cell | None  # what to do, in one sentence and one colour
    findings: Sequence[Wording]  # of the diagnosis
    remarks: Sequence[Wording]  # on the headline
    warnings: Sequence[Wording]  # the notes that put the headline in doubt
    facts: Sequence[Cell]  # on the rows
    scores: TextTable
    readings: Sequence[Wording]  # what the scores mean
    checked: Wording  # what a diagnosis with no finding checked, or could not check
    sections: Sequence[Section]


def left_out(entries: Sized, n_shown: int, noun: str) -> str:
    """A sentence if the list is cut short. It ends in a space, so that another can follow."""
    n_more = len(entries) - n_shown
    if n_more <= 0:
        return ""
    return f"Left out: {counted(n_more, f'more {noun}')}. "


def whiskers(estimates: Sequence[Estimate], reference: float | None) -> list[Whisker | None]:
    """A whisker for each estimate, all on one scale that takes in the reference.

    An estimate with no value gets None.
    """
    numbers = [reference, *chain.from_iterable(estimates)]
    # As floats, the distance from the lowest to the highest could overflow.
    known = [Fraction(number) for number in numbers if number is not None]
    low = min(known, default=0)
    high = max(known, default=0)

    def position(number: float) -> float:
        if high == low:
            return 50
        share = (Fraction(number) - low) / (high - low)
        return round(float(share) * 100, 1)

    def whisker(estimate: Estimate) -> Whisker | None:
        if estimate.value is None:
            return None
        return Whisker(
            reference=None if reference is None else position(reference),
            value=position(estimate.value),
            ends=[position(end) for end in estimate.ends],
        )

    return [whisker(estimate) for estimate in estimates]
