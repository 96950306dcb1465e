"""What it would cost to drop pyarrow or polars: `python -m benchmarks.table_libraries`."""

import io
from collections import Counter

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.measuring import arrow_body, median_seconds, pairs
from benchmarks.speed import MILLION, ms
from regscore.core.spellings import NUMBER_PATTERN

N_DAMAGED = 200


def race(work, with_pyarrow, with_polars):
    print(f"| {work} | {' | '.join(map(ms, median_seconds(with_pyarrow, with_polars)))} |", flush=True)


def outcomes_of_damage(read):
    """One bit is flipped among the values of a Parquet file that has page checksums."""
    values = pairs(10_000)[0]
    file = io.BytesIO()
    rng = np.random.default_rng(0)
    pq.write_table(pa.table({"y": values}), file, write_page_checksum=True, use_dictionary=False)
    for _ in range(N_DAMAGED):
        damaged = bytearray(file.getvalue())
        damaged[rng.integers(1_000, 79_000)] ^= 1 << int(rng.integers(8))
        try:
            yield "right" if np.array_equal(read(bytes(damaged))["y"], values) else "wrong"
        except (OSError, pl.exceptions.PolarsError):
            yield "refused"


def main():
    print("| Work | pyarrow | polars |\n|---|---|---|")
    readers = (lambda file: pq.read_table(pa.BufferReader(file), page_checksum_verification=True), pl.read_parquet)
    wrong = (f"{Counter(outcomes_of_damage(read))['wrong']} of {N_DAMAGED}" for read in readers)
    print(f"| Damaged Parquet pages with checksums, read as wrong numbers | {' | '.join(wrong)} |")
    y, p = pairs(MILLION)
    stream = arrow_body(y, p)
    text = pl.DataFrame({"y": y, "p": p}).write_csv().encode()
    race("Open 1M pairs of Arrow", lambda: pa.ipc.open_stream(stream).read_all(), lambda: pl.read_ipc_stream(stream))
    race("Parse 1M pairs of CSV", lambda: pa.csv.read_csv(pa.BufferReader(text)), lambda: pl.read_csv(text))
    cells = pl.Series(y).cast(pl.String).scatter(7, "n/a?")
    as_arrow = cells.to_arrow()

    def guarded_cast():  # pyarrow's cast stops at the first bad cell
        return pc.if_else(pc.match_substring_regex(as_arrow, f"^{NUMBER_PATTERN}$"), as_arrow, None).cast(pa.float64())

    race("Read 1M cells as numbers, and find the bad ones", guarded_cast, lambda: cells.cast(pl.Float64, strict=False))


if __name__ == "__main__":
    main()
