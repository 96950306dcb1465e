"""Release rules such as `rmse<=5`. They fail closed: NaN satisfies no comparison."""

import math
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.metrics.catalog import parse_measure
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import quoted
from regscore.core.spellings import NUMBER_PATTERN

_COMPARISONS = {"<=": np.less_equal, "<": np.less, ">=": np.greater_equal, ">": np.greater}
_RULE = re.compile(
    r"(?P<subject>[^<>=]+)(?P<comparison>[<>]=?)\s*"
    rf"(?P<number>{NUMBER_PATTERN})\s*(?P<percent>%?)\s*"
)
_RULE_WITH_COMMA = re.compile(r"[^<>=]+[<>]=?\s*(-?\d{1,20}),(\d{1,20})\s*%?\s*")
# A metric whose range ends at this or lower, as SMAPE's does, is a fraction.
_LARGEST_FRACTION = 2


class Tally(StrEnum):
    """What a gate may name besides a metric. These count rows, and have no interval."""

    n = "n"
    answer_rate = "answer_rate"
    match_rate = "match_rate"


@dataclass(frozen=True)
class Gate:
    rule: str  # as the caller wrote it
    subject: Measure | Tally
    comparison: str
    threshold: float

    @property
    def subject_title(self) -> str:
        if isinstance(self.subject, Tally):
            return str(self.subject)
        return self.subject.short_title

    @property
    def is_ceiling(self) -> bool:
        return self.comparison.startswith("<")

    @property
    def is_on_a_fraction(self) -> bool:
        """Whether a threshold in percent makes sense."""
        if isinstance(self.subject, Tally):
            return self.subject is not Tally.n
        metric = self.subject.metric
        _, greatest = metric.range
        return metric.is_fraction or greatest <= _LARGEST_FRACTION

    @property
    def is_in_percent(self) -> bool:
        """Whether its threshold is written in percent, so that the score is shown so too."""
        return "%" in self.rule and self.is_on_a_fraction

    def passes(self, observed: Floats) -> Mask:
        passed: Mask = _COMPARISONS[self.comparison](observed, self.threshold)
        return passed


@lru_cache(maxsize=256)
def parse_gate(rule: str, index: int) -> Gate:
    """The gate that a rule states. `index` is the rule's place among the gates, for a refusal."""
    parts = _RULE.fullmatch(rule)
    if parts is None or not math.isfinite(float(parts["number"])):
        message = Message("{} is not a rule. {}", quoted(rule), _advice_on(rule))
        raise InputError(ErrorCode.INVALID_GATE, message, "gates", index)
    tally = Tally.__members__.get(parts["subject"].strip().lower())
    subject = tally or parse_measure(parts["subject"], "gates", index)
    threshold = from_percent(parts["number"]) if parts["percent"] else float(parts["number"])
    return Gate(rule, subject, parts["comparison"], threshold)


def _advice_on(rule: str) -> str:
    with_comma = _RULE_WITH_COMMA.fullmatch(rule)
    if with_comma is None:
        return "Write a metric, one of <=, <, >= and >, and a number, as in 'rmse<=5' or 'mape<5%'."
    before, after = with_comma.groups()
    if len(after) == 3:  # the comma may then mark thousands
        return f"A number takes no comma. Write {before}{after} or {before}.{after}."
    return f"A number takes no comma. Write {before}.{after}."


def from_percent(number: str) -> float:
    """The fraction for a percentage. The decimal point is moved, since 9.1 / 100 is not 0.091."""
    digits, _, exponent = number.lower().partition("e")
    return float(f"{digits}e{int(exponent or 0) - 2}")
