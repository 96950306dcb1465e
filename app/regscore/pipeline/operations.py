"""The five operations behind the routes, the commands and the Python functions.

Each loads its input from a source, takes that through `stages.py`, and gives an `Answer`.
"""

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

    def load(self, operation: "Operation", limits: Limits) -> Input:
        """Reads the data and the options, and validates them as a request of that operation."""


@dataclass(frozen=True, eq=False)
class Operation:
    routes: tuple[Route, ...]  # the kinds of request that it takes; only a report takes two
    for_report: bool = False

    @property
    def default_route(self) -> Route:
        return self.routes[0]

    def route_for(self, names: Container[str]) -> Route:
        """The kind of request that fields or parameters of these names make."""
        if Route.compare in self.routes and ("models" in names or "variant" in names):
            return Route.compare
        return self.default_route

    def takes_each_table_as_a_model(self, names: Container[str]) -> bool:
        """Whether several tables are a model each, rather than parts of one table.

        `names` are those of the parameters that were given.
        """
        if "models" in names or "variant" in names:
            return False
        return self is COMPARE or (self is REPORT and "baseline" in names)

    def run(self, source: Source, limits: Limits) -> "Answer":
        return self.answer(source.load(self, limits), limits)

    def answer(self, loaded: Input, limits: Limits) -> "Answer":
        if isinstance(loaded, ParsedMerge):
            return Answer(self, stages.score_merge(loaded, limits))
        if self is SUMMARIZE:
            return Answer(self, stages.summarize(loaded, limits))
        return Answer(self, stages.score(loaded, limits, for_report=self.for_report))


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
    """What an operation gave. It becomes a JSON reply or a page when one is asked for."""

    operation: Operation
    content: Result | Summary

    @property
    def result(self) -> Result:
        """The scores. Do not ask this of summarize, which gives a summary instead."""
        assert isinstance(self.content, Result)
        return self.content

    @property
    def n_rows(self) -> int:
        """How many rows were scored or dropped. It is 0 where the scores came from a summary."""
        if isinstance(self.content, Summary):
            return self.content.n_rows + self.content.n_dropped
        rows = self.content.rows
        if rows is None:
            return 0
        if rows.summation is not None:  # With `sum_by`, the rows before they were summed count.
            return len(rows.summation.sums.of_row)
        return rows.columns.n_rows

    def reply(self) -> Any:
        """The JSON reply, as plain dictionaries and lists."""
        if isinstance(self.content, Summary):
            return write_summary(self.content)
        return reply_of(self.content)

    def page(self, file_names: Mapping[str, Sequence[str]] | None = None) -> str:
        """The report as HTML.

        `file_names` has the names of the input's files by role: file, truth, history and reference.
        """
        # matplotlib takes half a second to import.
        from regscore.render.html.page import render_report

        return render_report(self.result, file_names or {})
