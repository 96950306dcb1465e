"""`python -m benchmarks.diagnosis` prints what `diagnose` costs on a million pairs as Arrow over HTTP."""

from functools import partial

import numpy as np

from benchmarks.measuring import ARROW, arrow_body, call, median_seconds
from tests.serving import serving

rng = np.random.default_rng(0)
sound = rng.normal(50, 10, 1_000_000)
y_true = sound + rng.normal(0, 3, len(sound))
MODELS = {"sound": sound, "20% too low": 0.8 * sound, "in thousands": sound / 1000, "noise": rng.permutation(sound)}

with serving() as server:
    for name, y_pred in MODELS.items():
        send = partial(call, server, arrow_body(y_true, y_pred), ARROW)
        plain, diagnosed = median_seconds(send, partial(send, "/evaluate?diagnose=true"), turns=3)
        print(f"{name}: {diagnosed * 1000:.0f} ms against {plain * 1000:.0f} ms, {diagnosed / plain:.1f} times as long")
