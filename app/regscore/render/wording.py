"""What the terminal and Markdown both show of a reply, and in which words. Labels in these are yet to be escaped."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from regscore.core.messages import counted, escaped, quoted, shortened, spell
from regscore.core.metrics.catalog import parse_measure
from regscore.render.rows import Part

Cell = TypeVar("Cell")

_LONGEST_DESCRIPTION = 300
_LONGEST_LABEL, _HEAD, _TAIL = 100, 36, 20
# What a fall and a rise are called, by where the metric is best. One that is best at zero is compared by its size.
_CHANGES = {
    "lowest": ("better", "worse"),
    "zero": ("better", "worse"),
    "highest": ("worse", "better"),
    "none": ("lower", "higher"),
}


def label_in_words(text: str) -> str:
    """With control characters spelled out. A long one loses its middle, and a checksum tells it from its like."""
    if len(text) <= _LONGEST_LABEL:
        return escaped(text)
    checksum = zlib.crc32(text.encode(errors="surrogatepass"))
    return f"{escaped(text[:_HEAD])}…{checksum:08x}…{escaped(text[-_TAIL:])}"


def relative_in_words(comparison: Part) -> str:
    """Such as "4% better (1 to 7%)". Empty for a comparison with no relative difference."""
    relative = comparison.get("relative", {})
    share, low, high = (relative.get(name) for name in ("difference", "low", "high"))
    if share is None:
        return ""
    words = _CHANGES[parse_measure(comparison["metric"]).metric.best]

    def change(by: float) -> str:
        return f"{_percent(by)}% {words[by > 0]}" if by else "no change"

    if low is None or high is None:
        return change(share)
    near, far = (low, high) if share > 0 else (high, low)
    if (share > 0 and low >= 0) or (share < 0 and high <= 0):
        return f"{change(share)} ({_percent(near)} to {_percent(far)}%)"
    return f"{change(share)} ({change(near)} to {change(far)})" if low or high else change(share)


def _percent(share: float) -> str:
    size = abs(share) * 100
    return f"{size:,.0f}" if 10 <= size < 1e6 else f"{size:.2g}"


def number_in_words(value: float | None, low: float | None, high: float | None) -> tuple[str, str]:
    """The value, and what follows it."""
    if value is None:
        return "undefined", ""
    return f"{value:.6g}", "" if low is None or high is None else f" [{low:.4g}, {high:.4g}]"


def observed_in_words(check: Part) -> str:
    # More digits than elsewhere, so that a narrow miss does not look like the threshold itself.
    return "undefined" if check["observed"] is None else f"{check['observed']:.12g}"


def rows_in_words(reply: Part) -> str:
    return f"{counted(reply['n'], 'row')} scored" + (f", {reply['n_dropped']:,} dropped" if reply["n_dropped"] else "")


def method_in_words(reply: Part) -> Iterator[str]:
    """A sentence each on how the rows were joined and the intervals were made."""
    if join := reply.get("join"):
        rate = reply.get("match_rate")
        # Rounding must not make a join that lost rows look whole.
        share = "" if rate is None else f" ({min(rate, 0.999) if rate < 1 else rate:.1%} of the predictions)"
        yield (
            f"Joined by id: {join['matched']:,} matched{share}, "
            f"{counted(join['predictions_without_truth'], 'prediction')} without a truth, "
            f"{counted(join['truths_without_prediction'], 'truth')} without a prediction, "
            f"{counted(join['duplicates'], 'duplicate')}."
        )
    if resampling := reply.get("resampling"):
        yield f"Resampled by {resampling['unit'].replace('_', ' ')}: {resampling['n']:,} independent units."
    if reply.get("sequential"):
        yield "The intervals are sequential: they hold however often the growing data is checked."


def best_in_words(reply: Part) -> str:
    best, others = reply["best"], "the other" if len(reply["models"]) == 2 else "all the others"
    lead = f"its lead over {others} is certain" if best["certain"] else "its lead is not certain"
    return spell(f"The best by {shortened(best['metric'])} is {quoted(best['model'])}, and {lead}.")


def segment_in_words(segment: Part, written: Callable[[float], str] = "{:.6g}".format) -> str:
    labels = list(segment["metrics"])
    metric = next((label for label in labels if parse_measure(label).metric.best != "none"), labels[0])
    own, other = (
        "undefined" if scores[metric] is None else written(scores[metric])
        for scores in (segment["metrics"], segment.get("baseline", segment["rest"]))
    )
    whose, against = (
        (f" of {quoted(segment['model'])}", "for the baseline") if "model" in segment else ("", "elsewhere")
    )
    where = segment["description"][:_LONGEST_DESCRIPTION]
    size = f"{counted(segment['n'], 'row')}, with {segment['share_of_error']:.0%} of the error"
    return f"Where {where}, {shortened(metric)}{whose} is {own}, against {other} {against}: {size}."


def score_columns(reply: Part) -> list[tuple[str, Part]]:
    """The headings and scores of the main table: each model's, or one model's on each output."""
    if "models" in reply:
        return [(model["name"], model) for model in reply["models"]]
    outputs = [(f"output {each['name']}", each) for each in reply.get("outputs", ())]
    return [("average" if outputs else "value", reply), *outputs]


def difference_table(
    comparisons: Sequence[Part],
    name: Callable[[str], Cell],
    number: Callable[[float | None, float | None, float | None], Cell],
    word: Callable[[str], Cell],
) -> tuple[list[str], list[list[Cell]]]:
    """Headers and rows. The functions make a cell of a user's text, an estimate, and our own words."""
    columns = {
        "model": [name(each["model"]) for each in comparisons],
        "metric": [name(each["metric"]) for each in comparisons],
        "difference": [number(each["difference"], each["low"], each["high"]) for each in comparisons],
    }
    in_words = {
        "relative": [relative_in_words(each) for each in comparisons],
        "verdict": [each["verdict"] for each in comparisons],
        "within margin": [{True: "yes", False: "no", None: ""}[shown_margin(each)] for each in comparisons],
    }
    columns |= {header: list(map(word, texts)) for header, texts in in_words.items() if any(texts)}
    return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]


def shown_margin(comparison: Part) -> bool | None:
    """Where there is no verdict, as on a metric with no direction, "no" would read as a fault of the model."""
    return None if comparison["verdict"] == "undefined" else comparison.get("within_margin")


def own_sizes(reply: Part) -> list[int]:
    """Each model's rows, unless all were scored on the same."""
    sizes = [model.get("n", reply["n"]) for model in reply.get("models", ())]
    return sizes if any(size != reply["n"] for size in sizes) else []


def group_name(scope: Part) -> str:
    return f"{scope['by']} = {scope['key'] or '(missing)'}" if "key" in scope else "all"


def worst_first(groups: Sequence[Part], metric: str) -> list[Part]:
    as_loss = parse_measure(metric).metric.as_loss

    def rank(group: Part) -> tuple[bool, float]:
        value = group["metrics"][metric]
        return value is None, 0 if value is None else -as_loss(value)

    return sorted(groups, key=rank)
