"""Whether a request on tables can be answered from summaries, and how to ask for those."""

from collections.abc import Collection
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


def what_needs_the_rows(request: TableRequest, second_tables: Collection[str]) -> Wording | None:
    """Names the first thing in a request that summaries cannot give, in words for a message.

    Returns None if summaries can give it all. `second_tables` has the names of those that came.
    """
    options = request.options
    choice = request.query.choice
    if second_tables:
        return option(next(iter(second_tables)))
    if "id" in choice:
        return option("id")
    if request.route is Route.summarize:
        return None
    if options.sum_by:
        return option("sum_by")
    has_intervals = _confidence_of(request) is not None
    if has_intervals and "time" in choice:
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
    for role in choice:
        if not _summary_can_use(role, has_intervals=has_intervals):
            return option(role)
    for measure in plan.measures:
        if measure.reductions is None:  # as for a median
            return measure.name
    return None


def _summary_can_use(role: str, *, has_intervals: bool) -> bool:
    if role == "clusters":
        return has_intervals  # A summary without intervals refuses them.
    if role == "series":
        return not has_intervals  # The reply could not say that series were resampled.
    return role in fields_of(Route.summarize)


def _confidence_of(request: TableRequest) -> float | None:
    """The confidence of the request's intervals, or None if it has none.

    A comparison always has them. Its options may not say so yet, since its baseline is not known
    until a table is read.
    """
    if request.route is Route.compare:
        return request.options.level or DEFAULT_CONFIDENCE
    return request.options.level


def summary_request(request: TableRequest) -> TableRequest:
    """A request for the summary from which this request can be answered, its gates included."""
    if request.route is Route.summarize:
        return request
    has_groups = "groups" in request.query.choice or bool(request.options.by)
    check_gate_options(request.options, has_groups=has_groups)
    given = request.options.given()
    kept = {name: value for name, value in given.items() if name in fields_of(Route.summarize)}
    kept["metrics"] = [measure.name for measure in _plan(request).measures]
    kept["confidence"] = _confidence_of(request)
    return replace(request, route=Route.summarize, options=DEFAULT_OPTIONS.changed(**kept))


def _plan(request: TableRequest) -> Plan:
    """The measures and gates of a request, from the columns that it names. No table is read."""
    choice = request.query.choice
    quantiles = map(level_and_column, choice.get("quantiles", ()))
    levels = {float(level) for level, _ in quantiles}
    form = PredictionForm(
        has_bounds="y_lower" in choice or "y_upper" in choice,
        levels=tuple(sorted(levels)),
        has_samples="samples" in choice,
    )
    n_outputs = len(choice.get("y_true", ())) or 1  # With no name given, one column is found.
    return make_plan(request.options, n_outputs, [form])
