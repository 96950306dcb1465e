"""Limits that seem to mix up a fraction and a percentage. Most would let any model pass."""

from collections.abc import Iterator

from regscore.core.codes import DoubtCode
from regscore.core.doubts import Doubt
from regscore.core.inference.gates import Gate, Tally, from_percent, parse_gate
from regscore.core.messages import Message, option
from regscore.core.metrics.catalog import parse_measure
from regscore.core.metrics.measure import Measure
from regscore.core.metrics.relative import within_relative
from regscore.core.phrases import quoted
from regscore.core.rounding import exact_percent, written
from regscore.schemas.options import Options

_WIDEST_USUAL_TOLERANCE = 2  # of within_relative, where 2 means 200%
_MOST_PERCENT = 1000  # A greater limit is no percentage, but a way to say that there is none.


def doubts_on_limits(options: Options) -> list[Doubt]:
    doubts = list(_on_margin(options.margin))
    for index, rule in enumerate(options.gates or ()):
        gate = parse_gate(rule, index)
        doubts += _on_gate(gate, index)
        if isinstance(gate.subject, Measure):
            doubts += _on_tolerance(gate.subject, "gates", index)
    for index, name in enumerate(options.metrics):
        if "@" in name:
            doubts += _on_tolerance(parse_measure(name, "metrics", index), "metrics", index)
    return doubts


def _on_margin(margin: float | None) -> Iterator[Doubt]:
    if margin is None or margin < 1:
        return
    message = Message(
        "{} is a fraction: {} lets a model be {} worse.",
        option("margin"),
        written(margin),
        exact_percent(margin),
    )
    meant = option("margin", from_percent(str(margin)))
    way_out = Message("For {}%, use {}.", written(margin), meant)
    yield Doubt(DoubtCode.LARGE_MARGIN, message, way_out, "margin")


def _on_gate(gate: Gate, index: int) -> Iterator[Doubt]:
    has_percent_sign = "%" in gate.rule
    if not has_percent_sign and _is_beyond_a_usual_fraction(gate):
        limit = written(gate.threshold)
        message = Message(
            "{} limits a fraction, so {} means {}.",
            quoted(gate.rule),
            limit,
            exact_percent(gate.threshold),
        )
        rule = " ".join(gate.rule.split())
        meant = option("gates", f"{rule}%")
        way_out = Message("For {}%, write the percent sign: {}.", limit, meant)
        yield Doubt(DoubtCode.DOUBTFUL_LIMIT, message, way_out, "gates", index)
    elif has_percent_sign and _has_a_unit(gate):
        limit = written(gate.threshold)
        message = Message(
            "In {} the limit is {}, and not a share of anything.", quoted(gate.rule), limit
        )
        advice = "For an error relative to the truth, gate wape, nrmse_mean or relative_bias."
        yield Doubt(DoubtCode.DOUBTFUL_LIMIT, message, advice, "gates", index)


def _is_beyond_a_usual_fraction(gate: Gate) -> bool:
    """Whether the gate limits a fraction by a number that looks like a percentage.

    A limit of -5 on the relative bias lacks its percent sign, as one of 5 does. But R² may well be
    -5, so a negative limit counts only for a metric that is declared `is_fraction`.
    """
    if isinstance(gate.subject, Measure) and gate.subject.metric.is_fraction:
        return 1 < abs(gate.threshold) <= _MOST_PERCENT
    # What is left are fractions by their range alone, such as R², and the answer and match rates.
    return gate.is_on_a_fraction and 1 < gate.threshold <= _MOST_PERCENT


def _has_a_unit(gate: Gate) -> bool:
    if gate.is_on_a_fraction:
        return False
    return isinstance(gate.subject, Tally) or not gate.subject.metric.is_ratio


def _on_tolerance(measure: Measure, field: str, index: int) -> Iterator[Doubt]:
    if measure.metric is not within_relative:
        return
    (tolerance,) = measure.parameter
    if tolerance <= _WIDEST_USUAL_TOLERANCE:
        return
    message = f"{measure.name} counts the predictions within {exact_percent(tolerance)}."
    meant = Measure(within_relative, (from_percent(str(tolerance)),))
    way_out = f"For {written(tolerance)}%, write {meant.name}."
    yield Doubt(DoubtCode.DOUBTFUL_LIMIT, message, way_out, field, index)
