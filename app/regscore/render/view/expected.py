"""How far off a new prediction may be, in words. In a comparison, for the best model."""

from collections.abc import Sequence

from regscore.core.messages import Message, Wording
from regscore.core.phrases import quoted
from regscore.core.rounding import written, written_apart
from regscore.render.view.scoreboard import Scoreboard
from regscore.schemas.replies import ExpectedRange

_DIGITS = 3


def _ranges_of_best_model(board: Scoreboard) -> Sequence[ExpectedRange]:
    diagnosis = board.models[board.best_first[0]].get("diagnosis")
    return [] if diagnosis is None else diagnosis.get("expected", [])


def _the_prediction(board: Scoreboard) -> Wording:
    name = board.best_first[0]
    if name is None:
        return "the prediction"
    return Message("the prediction of {}", quoted(name))


def in_words(board: Scoreboard) -> Wording:
    """The one range, or the first and the last of several, or nothing."""
    ranges = _ranges_of_best_model(board)
    if not ranges:
        return ""
    first = ranges[0]
    last = ranges[-1]
    opening = Message("Nine times in ten, the truth is {} {}", _span(first), _the_prediction(board))
    if len(ranges) == 1:
        return opening + "."
    inner_edges = _written_edges(ranges)[1:-1]
    return Message(
        "{}, for predictions under {}. From {} up, it is {}.",
        opening,
        inner_edges[0],
        inner_edges[-1],
        _span(last),
    )


def middle_ranges(board: Scoreboard) -> list[str]:
    """A sentence for each range that `in_words` leaves out."""
    ranges = _ranges_of_best_model(board)
    if len(ranges) <= 2:
        return []
    edges = _written_edges(ranges)
    return [
        f"For predictions from {edges[place]} to {edges[place + 1]}, "
        f"nine truths in ten are {_span(ranges[place])}."
        for place in range(1, len(ranges) - 1)
    ]


def _written_edges(ranges: Sequence[ExpectedRange]) -> list[str]:
    return written_apart([ranges[0]["from"], *(each["to"] for each in ranges)], digits=_DIGITS)


def _span(expected: ExpectedRange) -> str:
    """Such as "between 210 below and 260 above"."""
    low = expected["low"]
    high = expected["high"]
    if low <= 0 <= high:
        return f"between {written(-low, _DIGITS)} below and {written(high, _DIGITS)} above"
    nearer, further = written_apart(sorted([abs(low), abs(high)]), digits=_DIGITS)
    side = "above" if low > 0 else "below"
    return f"between {nearer} and {further} {side}"
