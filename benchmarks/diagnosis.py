"""What `diagnose` costs on a million pairs as Arrow over HTTP: `python -m benchmarks.diagnosis`."""

from functools import partial

import numpy as np

from benchmarks.calling import ARROW, call
from benchmarks.data import MILLION, arrow_body
from benchmarks.measuring import median_seconds
from benchmarks.printing import ms
from tests.serving import serving


def main():
    rng = np.random.default_rng(0)
    sound = rng.normal(50, 10, MILLION)
    y_true = sound + rng.normal(0, 3, MILLION)
    models = {
        "sound": sound,
        "20% too low": 0.8 * sound,
        "in thousands": sound / 1000,
        "noise": rng.permutation(sound),
    }
    with serving() as server:
        for name, y_pred in models.items():
            send = partial(call, server, arrow_body(y_true, y_pred), ARROW)
            send_to_diagnose = partial(send, "/evaluate?diagnose=true")
            plain, diagnosed = median_seconds(send, send_to_diagnose, turns=3)
            ratio = diagnosed / plain
            print(f"{name}: {ms(diagnosed)} against {ms(plain)}, {ratio:.1f} times as long")


if __name__ == "__main__":
    main()
