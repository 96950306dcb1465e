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
    Break(
        cases=[
            "command: baseline not gated",
            "command: no switch",
            "command: switch",
            "comparison: baseline not gated",
            "comparison: no switch",
            "comparison: switch",
            "python: decide",
            "refusal: unknown way to decide",
            "summary: merge and switch",
            "summary: merge models",
            "table: table switch",
        ],
        parts=["*"],
        reason="`decide` and `gate_baseline` are unknown names.",
    ),
    Break(
        cases=[
            "command: help of compare",
            "command: help of merge",
            "command: help of report",
            "format: get /openapi-client.json",
            "format: get /openapi.json",
        ],
        parts=["*decide*", "*Decide*", "*gate?baseline*"],
        reason="`decide` and `gate_baseline` are gone.",
    ),
    Break(
        cases=[
            "comparison: ranking over series",
            "format: gauges of outputs",
            "python: rows of the ranking",
            "table: backtest",
        ],
        parts=[
            "*recommendation.*",
            "*intervals",
            "*.low",
            "*.high",
            "*.verdict",
            "*outcome",
            "*tied_for_best",
            "*.certain",
            "*notes*",
        ],
        reason="These errors persist over the 30 days, so there is no interval.",
    ),
    Break(
        cases=[
            "command: baseline breaks a gate",
            "command: inconclusive",
            "command: inconclusive as JSON",
            "command: margin unproven",
            "command: report of a worse model",
            "command: report with a broken gate",
            "comparison: baseline breaks a gate",
            "comparison: better",
            "comparison: beyond the margin",
            "comparison: canary",
            "comparison: compare",
            "comparison: compare groups",
            "comparison: diagnosis of each model",
            "comparison: early canary",
            "comparison: inconclusive",
            "comparison: margin",
            "comparison: margin unproven",
            "comparison: no verdict",
            "comparison: not yet told apart",
            "comparison: own bounds",
            "comparison: ranking over series",
            "comparison: shadow",
            "comparison: shared bounds",
            "comparison: shared samples",
            "comparison: three models",
            "comparison: uneven missing",
            "comparison: within the margin",
            "comparison: worse",
            "comparison: worse canary",
            "comparison: worse, by default",
            "format: gauges of a comparison",
            "python: compare",
            "python: compare by keywords",
            "python: polars frame",
            "python: variants",
            "table: backtest",
            "table: table canary",
            "table: table compare",
        ],
        parts=["*decision*", "status"],
        reason="A comparison's decision says whether a challenger may ship.",
    ),
    Break(
        cases=[
            "comparison: canary",
            "comparison: worse canary",
            "format: csv of a comparison",
            "python: variants",
            "table: table canary",
        ],
        parts=["*.low", "*.high", "body.groups.*.verdict"],
        reason="Variants are sequential by default.",
    ),
    Break(
        cases=["comparison: compare"],
        parts=["body.comparisons.*.relative.low"],
        reason="The interval of a gain ends short of 100%.",
    ),
    Break(
        cases=["evaluation: clusters"],
        parts=["body.notes"],
        reason="The clusters account for the likeness of neighbouring rows.",
    ),
    Break(
        cases=["python: own reference"],
        parts=["decision.reasons"],
        reason="Against a reference, groups always count.",
    ),
    Break(
        cases=["summary: merge groups"],
        parts=["body.decision.reasons"],
        reason="A gated group that lost all its rows has not passed.",
    ),
]
