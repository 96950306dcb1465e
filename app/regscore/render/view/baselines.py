"""What a view says of the best baseline, which it always sets beside scores on the same rows.

A baseline here is a prediction that needs no model, such as the mean. It is not `board.baseline`,
the model that a comparison starts from.
"""

import math

from regscore.core.messages import Message, Wording, option
from regscore.core.phrases import quoted
from regscore.core.rounding import percent, percents_apart, written_apart
from regscore.render.view.diagnosis import diagnoses_of
from regscore.render.view.scoreboard import Scoreboard
from regscore.schemas.replies import Baseline, Scores
from regscore.service.diagnosis.baselines import CONSTANT_BASELINES, NAIVE_MANNERS
from regscore.service.diagnosis.diagnosed_rows import shortfall

BASELINE_TITLES = {
    "mean": "always the mean",
    "median": "always the median",
    "last_value": "the last value",
    "seasonal_naive": "a season before",
}

_WHAT_NAIVE_FORECASTS_KNOW: dict[str, Wording] = {
    "previous_step": Message(
        "follows the truth up to one step back, as a forecast of one step ahead "
        "may. If the forecasts look further, give {} or {}.",
        option("cutoff"),
        option("history"),
    ),
    "end_of_history": Message(
        "is {}, where the forecasts are taken to be made, so it is easier to beat "
        "than one that looks one step back. If they were made later, give {}.",
        NAIVE_MANNERS["end_of_history"],
        option("cutoff"),
    ),
    "cutoff": f"is {NAIVE_MANNERS['cutoff']}, and knows no later truth.",
}


def best_baseline(board: Scoreboard) -> Baseline | None:
    """The baseline that is hardest to beat by the main metric.

    None without a diagnosis, or if the metric is not best at its lowest or its highest. None also
    for variants, which have rows of their own and so no baseline in common.
    """
    main = board.main
    diagnoses = diagnoses_of(board)
    if board.has_variants or main.measure.metric.best not in ("lowest", "highest") or not diagnoses:
        return None
    name, diagnosis = next(iter(diagnoses.items()))  # of the best model

    def error_beside_the_model(baseline: Baseline) -> tuple[float, float]:
        """A key to sort by: the baseline's error over the model's, and then its error alone.

        Baselines may predict different rows, so their own errors only break a tie.
        """
        error = shortfall(main.measure, baseline["metrics"][main.label])
        of_model = scores_on_same_rows(board, name, baseline)["metrics"].get(main.label)
        if of_model is None or not shortfall(main.measure, of_model):
            return math.inf, error
        return error / shortfall(main.measure, of_model), error

    baselines = [each for each in diagnosis["baselines"] if main.label in each["metrics"]]
    return min(baselines, key=error_beside_the_model, default=None)


def scores_on_same_rows(board: Scoreboard, name: str | None, baseline: Baseline) -> Scores:
    """The scores of a model, on the rows that the baseline can predict."""
    on_same_rows = diagnoses_of(board)[name].get("on_same_rows", {})
    return on_same_rows.get(baseline["name"], board.models[name])


def against_best_baseline(board: Scoreboard) -> Wording:
    """A sentence that sets the best model against the best baseline, or nothing.

    A comparison has one only if the baseline cannot predict all rows. Otherwise its table says it.
    """
    main = board.main
    baseline = best_baseline(board)
    if baseline is None or not main.measure.metric.has_true_zero:
        return ""
    name = next(iter(diagnoses_of(board)))
    of_model = scores_on_same_rows(board, name, baseline)["metrics"].get(main.label)
    predicts_all_rows = "n" not in baseline
    is_plain_in_the_table = name is not None and predicts_all_rows
    if of_model is None or is_plain_in_the_table:
        return ""
    of_baseline = baseline["metrics"][main.label]
    write = percents_apart if main.in_percent else written_apart
    figures = " against ".join(write([of_model, of_baseline]))
    if not predicts_all_rows:
        figures += f", both on the {baseline['n']:,} rows that have one"
    subject: Wording = f"Its {main.title}"
    if name is not None:
        subject = Message("The {} of {}", main.title, quoted(name))
    return Message(
        "{} is {} that of the best baseline, {}: {}.",
        subject,
        _relation(of_model, of_baseline),
        BASELINE_TITLES[baseline["name"]],
        figures,
    )


def what_the_baseline_knows(board: Scoreboard) -> Wording:
    """A sentence on which truths a naive baseline uses, since its score depends most on that."""
    baseline = best_baseline(board)
    if baseline is None or baseline["name"] in CONSTANT_BASELINES:
        return ""
    diagnosis = next(iter(diagnoses_of(board).values()))
    knows = _WHAT_NAIVE_FORECASTS_KNOW[diagnosis["known_until"]]
    subject = "The last value" if baseline["name"] == "last_value" else "The seasonal baseline"
    return Message("{} {}", subject, knows)


def _relation(score: float, other: float) -> str:
    """Such as "12% lower than". From twice as much, a percentage says less than the figures."""
    if score == other:
        return "the same as"
    direction = "lower" if score < other else "higher"
    if other > 0 and score / other < 2:
        return f"{percent(abs(score / other - 1))} {direction} than"
    return f"{direction} than"
