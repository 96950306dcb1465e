"""Reading the parts of a reply that many tests look at."""


def note_message(reply, code):
    """The message of the first note with this code."""
    return next(note["message"] for note in reply["notes"] if note["code"] == code)


def outcome_of(reply):
    return reply["decision"]["outcome"]


def width_of(interval):
    """Of an interval, or of a comparison or a change that has one."""
    return interval["high"] - interval["low"]
