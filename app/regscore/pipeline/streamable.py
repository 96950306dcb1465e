"""Whether summaries can answer a request on tables, and which summaries it then takes."""

from collections.abc import Iterable
from dataclasses import replace

from regscore.core.inference.gates import Tally
from regscore.core.messages import Wording, option
from regscore.core.metrics.catalog import asks_for_all
from regscore.core.metrics.inputs import PredictionForm
from regscore.core.phrases import shortened
from regscore.readers.table_request import TableRequest
from regscore.schemas.levels import level_and_column
from regscore.schemas.options import DEFAULT_CONFIDENCE, DEFAULT_OPTIONS
from regscore.schemas.requests import Route, fields_of
from regscore.service.gates import check_gate_options
from regscore.service.plan import Plan, make_plan
from regscore.service.summaries.making import slicing_that_needs_the_rows


def what_needs_the_rows(request: TableRequest, second_tables: Iterable[str]) -> Wording | None:
    """The part of a request that summaries cannot give, if any, as a message names it."""
    options = request.options
    choice = request.query.choice
    for name in second_tables:
        return option(name)
    if "id" in choice:
        return option("id")
    if request.route is Route.summarize:
        return None
    if options.sum_by:
        return option("sum_by")
    if level_of(request) and "time" in choice:
        return "An interval over time"
    if any(map(asks_for_all, options.metrics)):
        return "The list 'all'"
    if options.segments:
        return option("segments")
    if options.diagnose:
        return option("diagnose")
    if slicing := slicing_that_needs_the_rows(options):
        return shortened(slicing)

    plan = _plan(request)
    if options.gate_groups and any(gate.subject is Tally.answer_rate for gate in plan.gates):
        return "A gate on each group's answer_rate"
    # A summary takes clusters only for intervals, and cannot say what was resampled for series.
    unusable = "series" if level_of(request) else "clusters"
    for role in choice:
        if role == unusable or role not in fields_of(Route.summarize):
            return option(role)
    return next((measure.name for measure in plan.measures if measure.reductions is None), None)


def level_of(request: TableRequest) -> float | None:
    """A comparison of tables has intervals, though its baseline is not known yet."""
    if request.route is Route.compare:
        return request.options.level or DEFAULT_CONFIDENCE
    return request.options.level


def summary_request(request: TableRequest) -> TableRequest:
    """For summaries that can give the answer, its gates included."""
    if request.route is Route.summarize:
        return request
    has_groups = "groups" in request.query.choice or bool(request.options.by)
    check_gate_options(request.options, has_groups=has_groups)
    given = request.options.given()
    kept = {name: given[name] for name in given if name in fields_of(Route.summarize)}
    kept["metrics"] = [measure.name for measure in _plan(request).measures]
    kept["confidence"] = level_of(request)
    return replace(request, route=Route.summarize, options=DEFAULT_OPTIONS.changed(**kept))


def _plan(request: TableRequest) -> Plan:
    choice = request.query.choice
    levels = {float(level_and_column(entry)[0]) for entry in choice.get("quantiles", ())}
    form = PredictionForm(
        has_bounds="y_lower" in choice or "y_upper" in choice,
        levels=tuple(sorted(levels)),
        has_samples="samples" in choice,
    )
    n_outputs = len(choice.get("y_true", ())) or 1
    return make_plan(request.options, n_outputs, [form])
