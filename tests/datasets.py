"""Generated data, the registry's metrics as a caller spells them, and a comparison of replies."""

import hashlib
import json

import numpy as np
import pytest
from hypothesis import strategies as st

from regscore.core.metrics.catalog import METRICS, is_mergeable


def spelled(metric):
    if metric.parameter is None:
        return metric.name
    return f"{metric.name}@{metric.parameter.example:g}"


# These need quantiles or a history, and tests/forecasts has their references and invariants.
OF_FORECASTS = {
    name for name, metric in METRICS.items() if metric.needs_history or metric.reads == "quantiles"
}
_OTHER_METRICS = [metric for name, metric in METRICS.items() if name not in OF_FORECASTS]
EVERY_METRIC = [spelled(metric) for metric in _OTHER_METRICS]
MERGEABLE = [spelled(metric) for metric in _OTHER_METRICS if is_mergeable(metric)]


def regression(n, seed=0, outputs=None, offset=50.0, spread=10.0):
    """Targets, predictions and bounds."""
    rng = np.random.default_rng(seed)
    shape = n if outputs is None else (n, outputs)
    y_true = offset + spread * rng.normal(size=shape)
    y_pred = y_true + spread * rng.normal(0.05, 0.3, size=shape)
    half_width = spread * rng.uniform(0.1, 0.6, size=shape)
    return {
        "y_true": y_true,
        "y_pred": y_pred,
        "y_lower": y_pred - half_width,
        "y_upper": y_pred + half_width,
    }


@st.composite
def data_sets(draw, outputs=(None,), offsets=(50.0, 0.0), weighted=(False, True), most_rows=40):
    """Small data sets.

    Rounded ones have ties, zeros and constant stretches. Those near zero have both signs.
    """
    n_rows = draw(st.integers(1, most_rows))
    seed = draw(st.integers(0, 2**32))
    n_outputs = draw(st.sampled_from(outputs))
    offset = draw(st.sampled_from(offsets))
    data = regression(n_rows, seed, outputs=n_outputs, offset=offset, spread=1.0)
    if draw(st.booleans()):
        data = {field: np.round(values * 2) / 2 for field, values in data.items()}
    if draw(st.sampled_from(weighted)):
        rng = np.random.default_rng(seed)
        data["sample_weight"] = rng.choice([0.1, 0.1, 0.2, 0.7, 3.0], n_rows)
    return data


def rows_of(data, rows):
    return {field: np.asarray(values)[rows] for field, values in data.items()}


def as_lists(data):
    return {field: np.asarray(values).tolist() for field, values in data.items()}


def assert_alike(actual, expected, rel=1e-9, abs=1e-12, at="reply"):
    """The same structure, with floats equal within rounding."""
    if isinstance(expected, dict):
        assert actual.keys() == expected.keys(), at
        for key in expected:
            assert_alike(actual[key], expected[key], rel, abs, f"{at}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), at
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_alike(*pair, rel, abs, f"{at}[{index}]")
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=rel, abs=abs), at
    else:
        assert actual == expected, at


def note_codes(reply):
    return [note["code"] for note in reply.get("notes", [])]


def with_checksum(content):
    """As docs/summary-format.md defines it."""
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return content | {"checksum": hashlib.sha256(text.encode()).hexdigest()[:16]}
