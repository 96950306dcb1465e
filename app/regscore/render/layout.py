"""What a view is made of. Every text is a message, which a renderer spells and escapes in its own way."""

from collections.abc import Sequence, Sized
from fractions import Fraction
from typing import Literal, NamedTuple

from regscore.core.phrases import counted
from regscore.core.rounding import Estimate

Tone = Literal["good", "caution", "bad", "neutral"]


class Cell(NamedTuple):
    text: str
    detail: str = ""  # in smaller type, such as an interval
    tone: Tone | None = None  # of the detail if there is one, and otherwise of the text


class Whisker(NamedTuple):
    """A dot with its interval, as positions in percent of a cell's width."""

    reference: float | None
    value: float
    ends: Sequence[float]


class Column(NamedTuple):
    heading: str
    cells: Sequence[Cell]
    is_number: bool = False
    is_extra: bool = False  # for the report alone, which has the room
    whiskers: Sequence[Whisker | None] = ()


class Table(NamedTuple):
    columns: Sequence[Column]
    title: str = ""
    left_out: str = ""

    @property
    def main_columns(self) -> list[Column]:
        return [column for column in self.columns if not column.is_extra]


class Section(NamedTuple):
    name: str  # its id in a page
    title: str
    hint: str = ""  # how to read it, for the report
    lines: Sequence[str] = ()
    tables: Sequence[Table] = ()
    left_out: str = ""


class View(NamedTuple):
    """A reply as people are shown it, in this order."""

    headline: Cell | None  # what to do, in one sentence and one colour
    findings: Sequence[str]  # of the diagnosis
    remarks: Sequence[str]  # on the headline
    warnings: Sequence[str]  # the notes that put it in doubt
    facts: Sequence[Cell]  # on the rows
    scores: Table
    readings: Sequence[str]  # what the scores mean
    checked: str  # by a diagnosis that has no finding
    sections: Sequence[Section]


def left_out(entries: Sized, n_shown: int, noun: str) -> str:
    return f"Left out: {counted(len(entries) - n_shown, f'more {noun}')}. " if len(entries) > n_shown else ""


def whiskers(estimates: Sequence[Estimate], reference: float | None) -> list[Whisker | None]:
    """All on one scale, which takes in the reference."""
    numbers = [reference, *(number for estimate in estimates for number in estimate)]
    known = [Fraction(number) for number in numbers if number is not None]  # a float's range could overflow
    low, high = min(known, default=0), max(known, default=0)

    def position(number: float) -> float:
        return round(float((Fraction(number) - low) / (high - low)) * 100, 1) if high > low else 50

    at_reference = None if reference is None else position(reference)
    return [
        None if each.value is None else Whisker(at_reference, position(each.value), [*map(position, each.ends)])
        for each in estimates
    ]
