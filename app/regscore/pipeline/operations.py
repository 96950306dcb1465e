"""What each data route, command and Python function does: source → input → result → reply or page."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any

from regscore.core.data.slicing import parse_slicing
from regscore.core.errors import CellError
from regscore.core.messages import Note
from regscore.pipeline.sources import Input, Source
from regscore.schemas.declaration import Kind, Route
from regscore.schemas.fields import DATA_FIELDS
from regscore.schemas.limits import Limits
from regscore.service.decision import Outcome, outcome_of
from regscore.service.reply import MetricLabels, lay_out, reasons
from regscore.service.result import Result
from regscore.service.scoring import Origin, score
from regscore.service.summaries.making import summarize_rows
from regscore.service.summaries.scoring import merge, score_summary
from regscore.service.summaries.stored import write_summary


@dataclass(frozen=True)
class Answer:
    operation: "Operation"
    given: Input
    result: Result | None  # None for a summary alone

    def reply(self, labels: MetricLabels | None = None) -> Any:
        reply: dict[str, Any] = {} if self.result is None else dict(lay_out(self.result, labels))
        if self.result is None:
            assert self.given.summary is not None
            reply = write_summary(self.given.summary)
        elif self.given.columns:
            reply["columns"] = self.given.columns
        if self.result is not None and self.given.join:
            reply |= {"join": self.given.join.counts, "match_rate": self.given.join.match_rate}
        if self.given.notes:
            reply["notes"] = [*reply.get("notes", ()), *reasons(self.given.notes)]
        if self.operation is MERGE and self.given.summary is not None:
            reply["summary"] = write_summary(self.given.summary)
            if self.given.summary.notes:
                reply["summary"]["notes"] = reasons(self.given.summary.notes)
            for scope in (reply, *reply.get("groups", ())):
                scope.setdefault("metrics", {})  # generated clients demand it of every merge, a comparison too
        return reply

    def page(self) -> str:
        from regscore.render.html import (
            render_report,  # matplotlib takes half a second to import, and only this needs it
        )

        assert self.result is not None
        return render_report(self.result, self.reply, self.given.row_number, self.given.places is None)

    @property
    def outcome(self) -> Outcome:
        """That of the reply's decision. But a report is there to show verdicts, so only its gates count."""
        if self.result is None:
            return "pass"
        return outcome_of([*self.result.on_gates, *(() if self.operation is REPORT else self.result.on_verdicts)])


@dataclass(frozen=True, eq=False)
class Operation:
    routes: tuple[Route, ...]
    for_report: bool = False

    def run(self, source: Source, limits: Limits) -> Answer:
        return self.answer(self.load(source, limits), limits)

    def load(self, source: Source, limits: Limits) -> Input:
        return source.load(self._route_of, limits, needs_rows=self.for_report)

    def answer(self, given: Input, limits: Limits) -> Answer:
        try:
            if given.request.id is not None or given.request.truth is not None:
                given = _joined(given, limits, may_be_empty=self is SUMMARIZE)
            return self._answer(_with_times(given), limits)
        except CellError as error:
            raise given.locate(error) from None

    def _answer(self, given: Input, limits: Limits) -> Answer:
        request = given.request
        if self is SUMMARIZE:
            summary = given.summary or summarize_rows(request, limits)
            return Answer(self, replace(given, summary=summary, notes=[*given.notes, *summary.notes]), None)
        if self is MERGE:
            summary, request, notes = merge(request, limits)
            given = replace(given, summary=summary, notes=notes)
        if given.summary is not None:
            return Answer(self, given, score_summary(given.summary, request, limits))
        noun = "The row at index" if given.places is None else "Row"
        origin = Origin(given.join.match_rate if given.join else None, lambda row: f"{noun} {given.row_number(row)}")
        return Answer(self, given, score(request, origin, limits, for_report=self.for_report))

    def _route_of(self, names: Container[str]) -> Route:
        """A report is of a comparison when it is given models or variants."""
        return self.routes[-1 if "models" in names or "variant" in names else 0]


def _joined(given: Input, limits: Limits, may_be_empty: bool) -> Input:
    from regscore.readers.join.matching import join  # the call with two arrays must not wait for polars

    found = join(given.request, limits, may_be_empty=may_be_empty)
    notes = [*given.notes, *found.notes]
    if may_be_empty:  # a summary has no other place for the counts
        notes.append(Note("join", ", ".join(f"{name}: {count}" for name, count in found.counts.items())))
    return replace(given, request=found.request, notes=notes, join=found)


def _with_times(given: Input) -> Input:
    fields = given.request.data
    has_periods = any(cut.period for written in given.request.by or () for cut in parse_slicing(written))
    if given.summary or not (
        has_periods or any(DATA_FIELDS[name] is Kind.times for name in fields) or "time" in fields.get("history", ())
    ):
        return given
    from regscore.readers.times import with_times

    return replace(given, request=with_times(given.request))


EVALUATE = Operation((Route.evaluate,))
COMPARE = Operation((Route.compare,))
SUMMARIZE = Operation((Route.summarize,))
MERGE = Operation((Route.merge,))
REPORT = Operation((Route.evaluate, Route.compare), for_report=True)
OPERATIONS = {"evaluate": EVALUATE, "compare": COMPARE, "report": REPORT, "summarize": SUMMARIZE, "merge": MERGE}
