"""What each data route, command and Python function does: source → input → result → reply or page."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any

from regscore.core.data.slicing import parse_slicing
from regscore.core.errors import CellError
from regscore.pipeline.sources import Input, Source
from regscore.render.reply import reply_of
from regscore.schemas.declaration import Kind, Route
from regscore.schemas.fields import DATA_FIELDS
from regscore.schemas.limits import Limits
from regscore.schemas.replies import Outcome
from regscore.service.decision import gravest_outcome
from regscore.service.evaluate import evaluate
from regscore.service.result import Origin, Result
from regscore.service.rows import check_rows
from regscore.service.summaries.checked import CheckedSummary
from regscore.service.summaries.making import summarize_rows
from regscore.service.summaries.pooling import merge
from regscore.service.summaries.stored import write_summary
from regscore.service.summaries.summary import Summary


@dataclass(frozen=True)
class Answer:
    operation: "Operation"
    given: Input
    content: Result | Summary

    @property
    def result(self) -> Result:
        """Of any operation but summarize."""
        assert isinstance(self.content, Result)
        return self.content

    def reply(self) -> Any:
        return write_summary(self.content) if isinstance(self.content, Summary) else reply_of(self.content)

    def page(self) -> str:
        from regscore.render.html.page import (
            render_report,  # matplotlib takes half a second to import
        )

        return render_report(self.result)

    @property
    def outcome(self) -> Outcome:
        """That of the reply's decision. But a report is there to show verdicts, so by default only its gates count."""
        if self.operation is REPORT and self.result.models and self.result.request.decide == "all":
            return gravest_outcome(finding for finding in self.result.findings if finding.gates)
        return self.result.outcome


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
                given = _joined(given, limits, may_be_empty=self is SUMMARIZE or bool(given.request.reference))
            given = _with_times(given)
            content = _summarize(given, limits) if self is SUMMARIZE else self._evaluate(given, limits)
            return Answer(self, given, content)
        except CellError as error:
            raise given.locate(error) from None

    def _evaluate(self, given: Input, limits: Limits) -> Result:
        request, summary, notes = given.request, given.summary, given.notes
        if self is MERGE:
            summary, request, notes = merge(request, limits)
        origin = Origin(
            notes=notes,
            columns=given.columns,
            join=given.join.counts if given.join else summary.join if summary else None,
            merged=summary if self is MERGE else None,
            row_number=given.row_number,
            counts_from_zero=given.places is None,
        )
        if summary is not None:
            return evaluate(CheckedSummary(summary, request, limits), origin, limits)
        rows = check_rows(request, limits, for_report=self.for_report, may_be_empty=request.may_be_empty)
        return evaluate(rows, origin, limits)

    def _route_of(self, names: Container[str]) -> Route:
        if self.for_report and ("models" in names or "variant" in names):
            return Route.compare
        return self.routes[0]


def _summarize(given: Input, limits: Limits) -> Summary:
    summary = given.summary or summarize_rows(given.request, limits)
    return replace(summary, notes=[*given.notes, *summary.notes], join=given.join.counts if given.join else None)


def _joined(given: Input, limits: Limits, may_be_empty: bool) -> Input:
    from regscore.readers.join.matching import (
        join,  # the call with two arrays must not wait for polars
    )

    found = join(given.request, limits, may_be_empty=may_be_empty)
    return replace(given, request=found.request, notes=[*given.notes, *found.notes], join=found)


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
