"""Valid requests under 1 MB, each a seeded mix of options whose sizes are often at their limits."""

from dataclasses import dataclass, replace
from urllib.parse import urlencode

import numpy as np
import orjson

import regscore

MOST_BYTES = 10**6
TEXT_TYPES = ("text/csv", "text/markdown", "text/plain;version=0.0.4")


@dataclass(frozen=True)
class Mix:
    route: str
    body: bytes
    media_type: str
    query: str
    accept: str
    sizes: dict  # what was drawn, for the reader of the results

    def with_resamples(self, count):
        if self.query:
            return replace(self, query=f"{self.query}&resamples={count}")
        return replace(self, body=orjson.dumps(orjson.loads(self.body) | {"resamples": count}))


class _Dice:
    """Notes what it draws. The same seed draws the same options for any number of rows."""

    def __init__(self, seed):
        self._options = np.random.default_rng([seed, 0])
        self._data = np.random.default_rng([seed, 1])
        self.drawn = {}

    def pick(self, name, *choices):
        choice = choices[self._options.integers(len(choices))]
        if choice:
            self.drawn[name] = choice
        return choice

    def sometimes(self, name, *choices, chance=0.25):
        """One of the choices, or else 0."""
        return self.pick(name, *choices) if self._options.random() < chance else 0

    def digits(self, *shape):
        """Each takes two bytes, so that a megabyte holds the most."""
        return self._data.integers(1, 10, shape)

    def labels(self, n_rows, count):
        return self._data.permutation(n_rows) % count


def mix_of(seed):
    """With as many of its rows as fit."""
    most_rows = _Dice(seed + 1).pick("rows", 3, 30, 300, 3_000, 30_000, 250_000, 250_000)
    n_rows = 3
    mix = _mix(seed, n_rows)
    while n_rows < most_rows and len(mix.body) < MOST_BYTES:
        n_rows = min(most_rows, 4 * n_rows)
        mix = _mix(seed, n_rows)
    while n_rows > 1 and len(mix.body) >= MOST_BYTES:
        n_rows = max(1, int(0.95 * n_rows * MOST_BYTES / len(mix.body)))
        mix = _mix(seed, n_rows)
    return mix


def _mix(seed, n_rows):
    dice = _Dice(seed)
    dice.drawn["rows"] = n_rows
    route = dice.pick("route", "evaluate", "evaluate", "compare", "compare", "summarize", "report")
    accept = dice.sometimes("accept", *TEXT_TYPES) or "application/json"
    if dice.sometimes("long table", True, chance=0.1):
        body, query = _long_table(dice, n_rows, route)
        return Mix(route, body, "text/csv", urlencode(query, doseq=True), accept, dice.drawn)

    fields = _predictions(dice, n_rows, route)
    fields |= _metrics(dice, route, fields)
    fields |= _slicings(dice, n_rows, route)
    fields |= _intervals(dice, n_rows, route, fields)
    if route != "summarize":
        fields |= _forecasts(dice, n_rows, fields)
        fields |= _decisions(dice, fields)
    if route == "evaluate" and dice.sometimes("reference", True):
        fields["reference"] = [_summary_of_some_rows(fields)]
    body = orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY)
    if route == "summarize" and len(body) < MOST_BYTES and dice.sometimes("merged", True):
        route = "merge"
        body = orjson.dumps(_merge(dice, fields))
    return Mix(route, body, "application/json", "", accept, dice.drawn)


def _levels(count):
    return [f"{(step + 1) / (count + 1):g}" for step in range(count)]


def _predictions(dice, n_rows, route):
    form = dice.pick("form", "", "", "", "outputs", "bounds", "quantiles", "samples", "mixed")
    shape = (n_rows, dice.pick("outputs", 2, 30, 1_000)) if form == "outputs" else (n_rows,)
    n_levels = dice.pick("levels", 3, 19, 999) if form in ("quantiles", "mixed") else 0
    n_draws = dice.pick("draws", 2, 1_000) if form == "samples" else 2

    def model(form):
        if form == "bounds":
            y_pred = dice.digits(*shape)
            return {"y_pred": y_pred, "y_lower": y_pred - 1, "y_upper": y_pred + 1}
        if form == "samples":
            return {"samples": dice.digits(n_rows, n_draws)}
        if form in ("quantiles", "mixed"):
            ascending = np.sort(dice.digits(n_levels, n_rows), axis=0)
            return {"quantiles": dict(zip(_levels(n_levels), ascending, strict=True))}
        return {"y_pred": dice.digits(*shape)}

    fields = {"y_true": dice.digits(*shape)}
    if dice.sometimes("weights", True):
        fields["sample_weight"] = dice.digits(n_rows)
    if route != "compare" and not (route == "report" and dice.sometimes("two", True, chance=0.5)):
        return fields | model(form)

    n_models = dice.pick("models", 2, 10, 100)
    fields["baseline"] = "0"
    kind = dice.sometimes("variants", "apart", "in strata", "paired", chance=0.4)
    if not kind:
        others = "samples" if form == "mixed" else form
        models = {str(at): model(others if at else form) for at in range(n_models)}
        return fields | {"models": models}
    fields |= model(form) | {"variant": np.arange(n_rows) % n_models}
    if kind == "in strata":
        fields["strata"] = dice.labels(n_rows, dice.pick("strata", 2, 1_000))
    if kind == "paired":
        ids = np.arange(n_rows) // dice.pick("answers of an id", 1, n_models)
        fields |= {"id": ids, "paired": True, "missing": "drop", "y_true": fields["y_true"][ids]}
        fields.pop("sample_weight", None)
    return fields


def _metrics(dice, route, fields):
    model = fields["models"]["0"] if "models" in fields else fields
    kinds = ["", "", "means"]
    if "quantiles" in model or "samples" in model:
        kinds += ["crps", "crps", "wis"]
    if "samples" in model:
        kinds += ["pinball", "coverage"]
    if route != "summarize":
        kinds += ["all", "median_absolute_error", "spearman"]
        if "quantiles" not in model:
            kinds += ["d2_pinball"]
    kind = dice.pick("metrics", *kinds)
    if kind in ("means", "pinball", "coverage", "d2_pinball"):
        name = "huber" if kind == "means" else kind
        return {"metrics": [f"{name}@{each}" for each in _levels(dice.pick("count", 9, 199))]}
    return {"metrics": [kind]} if kind else {}


def _slicings(dice, n_rows, route):
    fields = {}
    if n_lists := dice.sometimes("label lists", 1, 1, 10, 100, chance=0.4):
        n_groups = dice.pick("groups", 2, 10, 100, 1_000, 10_000)
        fields["groups"] = {str(at): dice.labels(n_rows, n_groups) for at in range(n_lists)}
    if route == "summarize":
        return fields
    if n_features := dice.sometimes("features", 1, 30, 1_000):
        fields["features"] = {str(at): dice.digits(n_rows) for at in range(n_features)}
        fields["segments"] = dice.pick("segments", 1, 20)
    if "outputs" not in dice.drawn and (n_slicings := dice.sometimes("slicings", 1, 10, 100)):
        fields["by"] = [f"y_true:q{2 + at}*y_true:{at}" for at in range(n_slicings)]
    return fields


def _intervals(dice, n_rows, route, fields):
    if "baseline" not in fields and not dice.sometimes("intervals", True, chance=0.6):
        return {}
    found = {"confidence": 0.9}
    if n_clusters := dice.sometimes("clusters", 20, 1_000, 10**6):
        found["clusters"] = dice.labels(n_rows, n_clusters)
    if route != "summarize":
        found["resamples"] = dice.pick("resamples", 100, 1_000, 1_000, 10_000, 100_000)
    return found


def _forecasts(dice, n_rows, fields):
    n_series = dice.sometimes("series", 1, 30, 10**6)
    if not n_series:
        return {}
    time, series = np.divmod(np.arange(n_rows), n_series)
    found = {"series": series, "time": time + 10**4}
    if dice.sometimes("cutoffs", True, chance=0.5):
        found["cutoff"] = found["time"] - 1
    if "outputs" not in dice.drawn and (n_past := dice.sometimes("history", 100, 10**4, chance=1)):
        past_time, past_series = np.divmod(np.arange(n_past), n_series)
        found["history"] = {"y_true": dice.digits(n_past), "series": past_series, "time": past_time}
        found["metrics"] = [*fields.get("metrics", ()), "mase"]
    return found


def _decisions(dice, fields):
    found = {}
    if n_gates := dice.sometimes("gates", 1, 100):
        found["gates"] = [f"mae<{at + 1}" for at in range(n_gates)]
        found["gate_groups"] = "groups" in fields or "by" in fields
    if dice.sometimes("diagnose", True):
        found["diagnose"] = True
    return found


def _summary_of_some_rows(fields):
    """Of the points, in the groups of the first label list."""
    groups = dict(list(fields.get("groups", {}).items())[:1])
    for name in ("metrics", "by", "history", "groups"):
        fields.pop(name, None)
    fields |= {"groups": groups, "gate_groups": bool(groups)}
    y_true = fields["y_true"][: 1 + 1_000 // fields["y_true"][0].size]
    some_labels = {name: labels[: len(y_true)] for name, labels in groups.items()}
    return regscore.summarize(
        y_true, y_true[::-1], groups=some_labels, confidence=0.9, allow="one_row"
    )


def _merge(dice, fields):
    summary = regscore.summarize(**fields, allow="one_row")
    n_fitting = max(1, MOST_BYTES // len(orjson.dumps(summary)) - 1)
    n_copies = min(dice.pick("copies", 1, 100), n_fitting)
    merge = {"summaries": [summary] * n_copies, "allow": ["repeated_summary"]}
    if "confidence" in fields:
        merge["resamples"] = dice.pick("resamples", 1_000, 100_000)
    return merge


def _long_table(dice, n_rows, route):
    """With `uneven`, one forecast has half of the rows, and each of the others has one."""
    option = dice.pick("option", "sample_id", "quantile_level")
    n_parts = dice.pick("parts", 3, 999) if option == "quantile_level" else n_rows
    rows = np.arange(n_rows)
    ids, parts = np.divmod(rows, n_parts)
    if dice.sometimes("uneven", True, chance=0.7):
        ids = np.maximum(rows - n_rows // 2, 0)
    cells = _levels(n_parts) if option == "quantile_level" else range(n_parts)
    columns = {
        "id": ids,
        "part": np.array(cells)[parts],
        "y_true": ids % 9,
        "y_pred": parts if option == "quantile_level" else dice.digits(n_rows),
    }
    query = {"id": "id", option: "part", "missing": "drop", "duplicates": "last", "metrics": "crps"}
    if route == "compare":
        columns["model"] = ids % dice.pick("models", 2, 100)
        query |= {"variant": "model", "baseline": "0", "paired": dice.pick("paired", False, True)}
    lines = [columns, *zip(*columns.values(), strict=True)]
    return "\n".join(",".join(map(str, line)) for line in lines).encode(), query
