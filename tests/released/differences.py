"""What counts as a break.

Objects may gain keys, requests may demand less, and numbers may move by rounding or by the noise
of resampling. Any other difference breaks some program.
"""

import math
from typing import NamedTuple

# Another stream of resamples moves an end by a few hundredths of the interval's width.
_NOISE_IN_WIDTHS = 0.15
_ABSENT = "<absent>"


class Difference(NamedTuple):
    part: str  # the keys and indexes that lead to it, as in "body.gates.0.passed"
    then: object
    now: object


def differences(then, now):
    noise = dict(_noise_of_ends(then))
    return list(_differences(then, now, noise, path=()))


def _differences(then, now, noise, path):
    key = path[-1] if path else None
    if isinstance(then, dict) and isinstance(now, dict):
        for name, value in then.items():
            yield from _differences(value, now.get(name, _ABSENT), noise, (*path, name))
    elif key != "demands" and _are_lists_of_one_length(then, now):
        for index, value in enumerate(then):
            yield from _differences(value, now[index], noise, (*path, str(index)))
    elif not _is_kept(key, then, now, noise):
        yield Difference(".".join(path), then, now)


def _are_lists_of_one_length(then, now):
    return isinstance(then, list) and isinstance(now, list) and len(then) == len(now)


def _is_kept(key, then, now, noise):
    if type(then) is not type(now):
        return False
    if key == "demands":
        return set(now) <= set(then)
    if key == "undefined_when":  # a metric may gain a reason for having no value
        return now or not then
    if isinstance(then, float):
        allowed = 1e-12
        if key in ("low", "high", "observed", "relative_low", "relative_high"):
            allowed += noise.get(then, 0)
        return math.isclose(then, now, rel_tol=1e-9, abs_tol=allowed)
    return then == now


def _noise_of_ends(value):
    """Each end of an interval with how far it may move. A gate may repeat an end as `observed`."""
    if isinstance(value, list):
        for each in value:
            yield from _noise_of_ends(each)
    elif isinstance(value, dict):
        for prefix in ("", "relative_"):
            low = value.get(f"{prefix}low")
            high = value.get(f"{prefix}high")
            if isinstance(low, float) and isinstance(high, float):
                yield low, _NOISE_IN_WIDTHS * (high - low)
                yield high, _NOISE_IN_WIDTHS * (high - low)
        yield from _noise_of_ends(list(value.values()))
