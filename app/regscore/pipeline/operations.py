"""What each data route, command and Python function does: a source, its input, and an answer."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from regscore.pipeline import stages
from regscore.pipeline.inputs import Input
from regscore.render.reply import reply_of
from regscore.schemas.limits import Limits
from regscore.schemas.parsing import ParsedMerge
from regscore.schemas.requests import Route
from regscore.service.result import Result
from regscore.service.summaries.summary import Summary
from regscore.service.summaries.writing import write_summary


class Source(Protocol):
    """An HTTP body, files, frames or Python arrays."""

    def load(self, operation: "Operation", limits: Limits) -> Input: ...


@dataclass(frozen=True, eq=False)
class Operation:
    routes: tuple[Route, ...]  # the kinds of request that it takes
    for_report: bool = False

    def route_for(self, names: Container[str]) -> Route:
        """By the names of the fields or parameters that were given."""
        if Route.compare in self.routes and ("models" in names or "variant" in names):
            return Route.compare
        return self.routes[0]

    def takes_each_table_as_a_model(self, names: Container[str]) -> bool:
        """Where several come. A report pools them, unless it is given a baseline."""
        if "models" in names or "variant" in names:
            return False
        return self is COMPARE or (self is REPORT and "baseline" in names)

    def run(self, source: Source, limits: Limits) -> "Answer":
        return self.answer(source.load(self, limits), limits)

    def answer(self, given: Input, limits: Limits) -> "Answer":
        if isinstance(given, ParsedMerge):
            return Answer(self, stages.score_merge(given, limits))
        if self is SUMMARIZE:
            return Answer(self, stages.summarize(given, limits))
        return Answer(self, stages.score(given, limits, for_report=self.for_report))


EVALUATE = Operation((Route.evaluate,))
COMPARE = Operation((Route.compare,))
SUMMARIZE = Operation((Route.summarize,))
MERGE = Operation((Route.merge,))
REPORT = Operation((Route.evaluate, Route.compare), for_report=True)
OPERATIONS = {
    "evaluate": EVALUATE,
    "compare": COMPARE,
    "report": REPORT,
    "summarize": SUMMARIZE,
    "merge": MERGE,
}


@dataclass(frozen=True)
class Answer:
    operation: Operation
    content: Result | Summary

    @property
    def result(self) -> Result:
        """Of any operation but summarize."""
        assert isinstance(self.content, Result)
        return self.content

    @property
    def n_rows(self) -> int:
        """How many rows came to be scored, the dropped ones too. A merge brings none."""
        if isinstance(self.content, Summary):
            return self.content.n_rows + self.content.n_dropped
        rows = self.content.rows
        if rows is None:
            return 0
        if rows.summation is not None:
            return len(rows.summation.sums.of_row)
        return rows.columns.n_rows

    def reply(self) -> Any:
        if isinstance(self.content, Summary):
            return write_summary(self.content)
        return reply_of(self.content)

    def page(self, file_names: Mapping[str, Sequence[str]] | None = None) -> str:
        """`file_names` are those of the input, by role: file, truth, history and reference."""
        # matplotlib takes half a second to import.
        from regscore.render.html.page import render_report

        return render_report(self.result, file_names or {})
