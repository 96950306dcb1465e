"""What each part of a reply is made from."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from regscore.core.cancellation import check_cancelled
from regscore.core.messages import Note, Wording
from regscore.service.result import Result

# An object in a reply, while its keys are being added and before it fits its type.
ReplyEntry = dict[str, Any]


class ReplyContext(NamedTuple):
    result: Result
    labels: Mapping[str, int]  # the metrics to give, each with its position in the plan
    spell: Callable[[Wording], Wording]  # makes text of a message, or leaves that to a view

    def reason(self, note: Note) -> ReplyEntry:
        """A note as a reply holds it."""
        check_cancelled()
        return {"code": str(note.code), "message": self.spell(note.message)}
