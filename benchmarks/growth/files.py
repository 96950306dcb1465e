"""Many files, each with 100 groups of its own, against one: `python -m benchmarks.growth.files`.

It times whole commands, at two sizes ten times apart.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.data import frame_of, pairs
from benchmarks.measuring import seconds
from benchmarks.printing import print_header, print_row
from tests.serving import REGSCORE, environment

ROWS_OF_A_FILE = 300
WAYS = {"read whole": environment(), "streamed": environment(max_body_bytes=1)}


def write_files(folder, n_files):
    """Gives a folder of that many, and one file with all their rows."""
    n_rows = n_files * ROWS_OF_A_FILE
    rows = frame_of(*pairs(n_rows), shop=np.char.add("shop ", (np.arange(n_rows) // 3).astype(str)))
    rows.write_csv(folder / "all.csv")
    (folder / "parts").mkdir()
    for number, part in enumerate(rows.iter_slices(ROWS_OF_A_FILE)):
        part.write_csv(folder / "parts" / f"{number:04}.csv")
    return folder / "parts", folder / "all.csv"


def evaluate(path, env):
    command = [REGSCORE, "evaluate", path, "--groups=shop", "--json"]
    subprocess.run(command, env=env, stdout=subprocess.DEVNULL, check=True)


def main():
    print_header("CSV files", "Time", "As one file", "Ratio")
    for n_files in (80, 800):
        with tempfile.TemporaryDirectory() as folder:
            paths = write_files(Path(folder), n_files)
            for way, env in WAYS.items():
                of_many, of_one = (seconds(partial(evaluate, path, env)) for path in paths)
                figures = (f"{of_many:.1f} s", f"{of_one:.1f} s", f"{of_many / of_one:.1f}×")
                print_row(f"{n_files}, {way}", *figures)


if __name__ == "__main__":
    main()
