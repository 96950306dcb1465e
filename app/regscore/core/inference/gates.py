"""Release rules such as `rmse<=5`. They fail closed: NaN satisfies no comparison."""

import math
import re
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.errors import InputError
from regscore.core.metrics.catalog import parse_measure
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import quoted
from regscore.core.spellings import NUMBER_PATTERN

_COMPARISONS = {"<=": np.less_equal, "<": np.less, ">=": np.greater_equal, ">": np.greater}
_RULE = re.compile(rf"([^<>=]+)(<=|>=|<|>)\s*({NUMBER_PATTERN})\s*(%?)\s*")
_DECIMAL_COMMA = re.compile(r"[^<>=]+[<>]=?\s*(-?\d{1,20}),(\d{1,20})\s*%?\s*")


class Tally(StrEnum):
    """What a gate may name besides a metric. These count rows, and have no interval."""

    n = "n"
    answer_rate = "answer_rate"
    match_rate = "match_rate"


@dataclass(frozen=True)
class Gate:
    rule: str
    subject: Measure | Tally
    comparison: str
    threshold: float

    @property
    def subject_title(self) -> str:
        return str(self.subject) if isinstance(self.subject, Tally) else self.subject.short_title

    @property
    def is_ceiling(self) -> bool:
        return self.comparison.startswith("<")

    @property
    def is_on_a_fraction(self) -> bool:
        if isinstance(self.subject, Tally):
            return self.subject is not Tally.n
        return self.subject.metric.is_fraction or self.subject.metric.range[1] <= 2

    def passes(self, observed: Floats) -> Mask:
        passed: Mask = _COMPARISONS[self.comparison](observed, self.threshold)
        return passed


def parse_gate(rule: str, index: int) -> Gate:
    parts = _RULE.fullmatch(rule)
    if parts is None or not math.isfinite(float(parts[3])):
        form = "Write a metric, one of <=, <, >= and >, and a number, as in 'rmse<=5' or 'mape<5%'."
        if comma := _DECIMAL_COMMA.fullmatch(rule):
            either = f"{comma[1]}{comma[2]} or " * (len(comma[2]) == 3)
            form = f"A number takes no comma. Write {either}{comma[1]}.{comma[2]}."
        raise InputError(ErrorCode.INVALID_GATE, f"{quoted(rule)} is not a rule. {form}", "gates", index)
    tally = Tally.__members__.get(parts[1].strip().lower())
    threshold = from_percent(parts[3]) if parts[4] else float(parts[3])
    return Gate(rule, tally or parse_measure(parts[1], "gates", index), parts[2], threshold)


def from_percent(number: str) -> float:
    """By moving the decimal point, since 9.1 / 100 is not the float 0.091."""
    digits, _, exponent = number.lower().partition("e")
    return float(f"{digits}e{int(exponent or 0) - 2}")
