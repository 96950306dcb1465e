"""Faults in how predictions were handed over: another unit, a logarithm, the wrong row, or the truth itself."""

from collections.abc import Callable

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.messages import Note
from regscore.core.phrases import counted
from regscore.core.rounding import percent, written
from regscore.service.diagnosis.evidence import RMSE, Evidence

_FAR_FACTOR = 4
_NEAR_A_POWER_OF_TEN = 0.1  # in powers of ten
_STANDARD_ERRORS, _RISK = 3, 0.001
_GOOD_FIT = 0.5  # of the truth's spread: a model with a smaller RMSE has no such fault
_MOST_PERSISTENCE = 0.25
_FEWEST_COPIES, _LEAST_SHARE_OF_COPIES = 5, 0.05

_LOGARITHMS: dict[str, Callable[[Floats], Floats]] = {
    "exp(p)": np.exp,
    "exp(p) − 1": np.expm1,
    "10^p": lambda values: 10**values,
    "2^p": np.exp2,
    "log(p)": np.log,
    "log(1 + p)": np.log1p,
    "log10(p)": np.log10,
}


def log_scale(evidence: Evidence) -> Note | None:
    if evidence.rmse < _GOOD_FIT * evidence.spread:
        return None
    sample = evidence.sample
    errors = {name: np.nan_to_num(sample.score(RMSE, each(sample.p)), nan=np.inf) for name, each in _LOGARITHMS.items()}
    formula = min(errors, key=lambda name: errors[name])
    # Over a narrow range a logarithm is nearly a line, which must not be taken for one.
    of_line = sample.spread * np.sqrt(1 - sample.correlation(sample.p, sample.y) ** 2)
    of_factor, mended = sample.score(RMSE, _factor(sample) * sample.p), _LOGARITHMS[formula](sample.p)
    is_curved = errors[formula] < min(1.02 * of_factor, 1.25 * of_line)
    if not (is_curved and errors[formula] < 0.9 * sample.rmse and _fits(sample, mended)):
        return None
    if errors[formula] > sample.rmse / 2 and not sample.is_surely_beaten(RMSE, mended, _RISK):
        return None
    cause = "The truth is" if formula.startswith("log") else "The predictions are"
    gain = _gain(evidence, _LOGARITHMS[formula](evidence.p))
    return Note(
        FindingCode.LOG_SCALE, f"{cause} on a log scale. Putting {formula} in place of each prediction p would {gain}."
    )


def wrong_unit(evidence: Evidence) -> Note | None:
    if evidence.rmse < _GOOD_FIT * evidence.spread:
        return None
    sample, factor = evidence.sample, _factor(evidence.sample)
    if not (factor > _FAR_FACTOR or 0 < factor < 1 / _FAR_FACTOR) or not _fits(sample, factor * sample.p):
        return None
    size = max(factor, 1 / factor)
    power = round(np.log10(size))
    is_round = abs(np.log10(size) - power) < _NEAR_A_POWER_OF_TEN
    size = 10.0**power if is_round and _fits(sample, 10.0 ** np.copysign(power, factor - 1) * sample.p) else size
    size = float(f"{size:.3g}")
    verb, mended = ("Multiplying", evidence.p * size) if factor > 1 else ("Dividing", evidence.p / size)
    remedy = f"{verb} them by {written(size)} would {_gain(evidence, mended)}"
    return Note(FindingCode.WRONG_UNIT, f"The predictions seem to be in another unit than the truth. {remedy}.")


def shifted_rows(evidence: Evidence) -> Note | None:
    # A prediction for another row errs by its own spread and by the truth's. A sound forecast never does so badly.
    if evidence.rmse < 1.1 * evidence.spread and not _runs_forward_in_time(evidence):
        return None
    n_rows = len(evidence.y)
    rows = evidence.sampled_rows[(evidence.sampled_rows > 0) & (evidence.sampled_rows < n_rows - 1)]
    inner = evidence.of_rows(rows)
    # Where the truth persists, a forecast that leans on the last value fits the row before, or after if time descends.
    persists = inner.correlation(inner.y, evidence.y[rows - 1]) > _MOST_PERSISTENCE
    for step, neighbour, way in ((1, "before", "up"), (-1, "after", "down")):
        moved = evidence.p[rows + step]
        may_lean = persists and (step == 1 or not _runs_forward_in_time(evidence))
        if not may_lean and inner.score(RMSE, moved) < 0.7 * inner.rmse and _fits(inner, moved):
            with_neighbour = np.arange(n_rows - 1) + (step < 0)
            after = evidence.of_rows(with_neighbour).score(RMSE, evidence.p[with_neighbour + step])
            remedy = f"Moving the predictions {way} one row would cut RMSE from {_figures(evidence.rmse, after)}"
            return Note(
                FindingCode.SHIFTED_ROWS, f"Each prediction fits the truth of the row {neighbour} it. {remedy}."
            )
    return None


def possible_leak(evidence: Evidence) -> Note | None:
    n_equal = int(np.count_nonzero(evidence.p == evidence.y))
    if n_equal < _FEWEST_COPIES:
        return None
    sample = evidence.sample
    _, value_of_row, counts = np.unique(sample.y, return_inverse=True, return_counts=True)
    # A value that is common, as zero often is, or that stays from one row to the next, is easy to hit.
    stays = np.append(False, evidence.y[1:] == evidence.y[:-1])
    is_easy = (stays | np.roll(stays, -1))[evidence.sampled_rows] | (counts[value_of_row] > max(len(sample.y) / 50, 2))
    misses = np.abs(sample.p - sample.y)[~is_easy]
    n_hits = np.count_nonzero(misses == 0)
    # Rounded predictions hit by chance about as often as they miss by one step.
    n_near_misses = np.count_nonzero(misses <= 1.5 * misses[misses > 0].min(initial=np.inf)) - n_hits
    if n_hits < max(_FEWEST_COPIES, _LEAST_SHARE_OF_COPIES * len(sample.y)) or n_hits < 3 * n_near_misses:
        return None
    share = f"{counted(n_equal, 'prediction')} ({percent(n_equal / len(evidence.y))})"
    advice = "Check that those rows were not in the training data, and that no feature holds the truth."
    return Note(
        FindingCode.POSSIBLE_LEAK, f"{share} equal the truth exactly, though its values seldom repeat. {advice}"
    )


def _factor(evidence: Evidence) -> float:
    """By least squares."""
    return float(np.divide(evidence.mean(evidence.p * evidence.y), evidence.mean(evidence.p**2)))


def _fits(evidence: Evidence, mended: Floats) -> bool:
    """Whether it does better than the mean, and follows the truth more closely than chance would (Fisher's z)."""
    n_rows = SamplingUnits(evidence.dataset.grouping).effective_count(evidence.dataset.scaled_weights).item()
    z = np.arctanh(min(evidence.correlation(mended, evidence.y), 1)) * np.sqrt(n_rows - 3)
    return bool(evidence.score(RMSE, mended) < evidence.spread and z > _STANDARD_ERRORS)


def _runs_forward_in_time(evidence: Evidence) -> bool:
    time = evidence.dataset.times.get("time")
    return time is not None and bool(np.mean(np.diff(time) > 0) > 0.5)


def _gain(evidence: Evidence, mended: Floats) -> str:
    return f"cut RMSE from {_figures(evidence.rmse, evidence.score(RMSE, mended))}"


def _figures(before: float, after: float) -> str:
    return f"{written(before, 3)} to {written(after, 3)}"
