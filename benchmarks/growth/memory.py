"""The memory that a row takes when a file is loaded whole: `python -m benchmarks.growth.memory`.

It is the difference between the peaks of whole commands at two sizes, ten times apart.
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.data import frame_of, pairs
from benchmarks.printing import print_header, print_row
from benchmarks.scale import measure
from tests.serving import REGSCORE

FEW_ROWS = 200_000
MANY_ROWS = 10 * FEW_ROWS
WORK = {
    "The basic metrics": "evaluate",
    "`metrics=all`": "evaluate --metrics=all",
    "Sums": "evaluate --sum-by=shop",
    "Segments among two features": "evaluate --features=shop --features=price --segments=3",
    "Intervals over `time` and `series`": "evaluate --time=day --series=shop --confidence=0.95",
    "Variants": "compare --variant=model --baseline=0",
    "A report": "evaluate --output={folder}/report.html",
}


def write_rows(folder, n_rows):
    rng = np.random.default_rng(1)
    day, shop = np.divmod(np.arange(n_rows), 1_000)
    others = {"day": day, "shop": shop, "price": rng.random(n_rows)}
    path = Path(folder, f"{n_rows}.parquet")
    frame_of(*pairs(n_rows), model=rng.integers(2, size=n_rows), **others).write_parquet(path)
    return path


def main():
    print_header("Work", "Bytes a row")
    with tempfile.TemporaryDirectory() as folder:
        paths = [write_rows(folder, n_rows) for n_rows in (FEW_ROWS, MANY_ROWS)]
        for title, arguments in WORK.items():
            command = [REGSCORE, *arguments.format(folder=folder).split(), "--json"]
            of_few, of_many = (measure([*command, path]).peak_bytes for path in paths)
            print_row(title, f"{(of_many - of_few) / (MANY_ROWS - FEW_ROWS):.0f}")


if __name__ == "__main__":
    main()
