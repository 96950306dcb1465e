"""Where today's code departs from the release on purpose. The recording itself is never edited.

A failing pin prints the parts that differ. To allow one, add an entry such as:

    Break(
        cases=["comparison: worse", "comparison: worse canary"],
        parts=["body.decision", "body.gates.*.passed"],
        reason="A comparison's decision says whether to switch.",
    )

The rest of each case stays pinned. A case that no longer differs there fails, so that the table
holds no stale entry.
"""

from fnmatch import fnmatchcase
from typing import NamedTuple


class Break(NamedTuple):
    cases: list[str]
    parts: list[str]  # `*` stands for any text, and alone for the whole answer
    reason: str

    def allows(self, difference):
        return any(fnmatchcase(difference.part, pattern) for pattern in self.parts)


DELIBERATE_BREAKS = [
    Break(
        cases=["refusal: cut-off JSON in a log"],
        parts=["status", "body.status"],
        reason="The docs give `invalid_json` the status 400, in a log's value too.",
    ),
    Break(
        cases=["summary: merge", "command: merge"],
        parts=["*"],
        reason="A summary that comes twice is a doubt, since its rows would count twice.",
    ),
]
