"""The data of the recorded cases, and the ways to send it. A change here needs a new recording."""

import gzip
import io
import json
import math
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tests.serving import ROOT

_ROWS = range(120)


def _wobble(step, size, around=None):
    return [round((around[row] if around else 50) + size * math.sin(step * row * row), 2) for row in _ROWS]


Y = _wobble(0.7, 30)
OLD, NEW, TWIN = _wobble(1.3, 9, Y), _wobble(2.9, 3, Y), _wobble(4.1, 9, Y)
LOWER, UPPER = [round(value - 2.505, 3) for value in NEW], [round(value + 2.505, 3) for value in NEW]
WEIGHTS = [row % 7 for row in _ROWS]
REGION = ["south" if row % 3 else "north" for row in _ROWS]
SHOP = [row // 3 for row in _ROWS]
GAPPY = [None if row in (4, 17) else NEW[row] for row in _ROWS]

ONE = {"y_true": Y, "y_pred": NEW}
WIDE = {"y_true": [[y, 2 * y] for y in Y], "y_pred": [[new, 2 * old] for new, old in zip(NEW, OLD, strict=True)]}
PAIR = {"y_true": Y, "models": {"old": OLD, "new": NEW}, "baseline": "old"}
TINY = {"y_true": [3, 0, 2, 7], "y_pred": [2.5, 1, 2, 8]}

# Four series of 30 days, each forecast five days at a time.
SERIES = [f"s{row // 30}" for row in _ROWS]
DAY = [date(2026, 1, 20) + timedelta(row % 30) for row in _ROWS]
CUTOFF = [DAY[row] - timedelta(1 + row % 5) for row in _ROWS]
PAST = {"y_true": _wobble(0.3, 20), "series": SERIES, "time": [str(day - timedelta(30)) for day in DAY]}

# Every other row went to the canary. In the shadow, each id went to both models.
IDS = [f"r{row}" for row in _ROWS]
ARM = ["new" if row % 2 else "old" for row in _ROWS]
CANARY = {"y_true": Y, "y_pred": [(NEW if row % 2 else OLD)[row] for row in _ROWS], "variant": ARM, "baseline": "old"}
SHADOW = {"id": IDS * 2, "y_pred": OLD + NEW, "variant": ["old"] * 120 + ["new"] * 120, "baseline": "old"}
SHADOW |= {"truth": {"id": IDS, "y_true": Y}}

# Each column holds two labels, of a type whose spelling is stored in summaries.
TYPED_LABELS = {
    "bool": [True, False],
    "int": [7, -12],
    "float": [7.0, 0.25],
    "small and large": [1e-7, 1e15],
    "decimal": [Decimal("7.00"), Decimal("1.50")],
    "date": [date(2024, 1, 31), None],
    "datetime": [datetime(2024, 1, 31), datetime(2024, 1, 31, 3, 0, 0, 250_000)],
    "zoned": [datetime.fromisoformat(f"2024-01-31T{hour}:00Z") for hour in ("00", "03")],
    "time": [time(3), time(3, 4, 5, 600_000)],
    "text": [" 007 ", "Ko\u0308ln"],
}
TYPED = pa.table({"y_true": [1.0, 2.0], "y_pred": [2.0, 4.0], **TYPED_LABELS})

_FRAME = pl.DataFrame(
    {"actual": Y, "predicted": NEW, "old": OLD, "twin": TWIN, "gappy": GAPPY, "lo": LOWER, "hi": UPPER}
    | {"w": WEIGHTS, "region": REGION, "shop": SHOP}
)


def _written(write, **options):
    write(file := io.BytesIO(), **options)
    return file.getvalue()


def _stored(name):
    return json.loads((ROOT / f"tests/data/summaries/format-{name}.json").read_bytes())["summary"]


def _csv(**columns):
    return _written(pl.DataFrame(columns).write_csv)


def _log_line(row):
    """A batch of two. One call in ten failed."""
    if row % 20 == 0:
        return json.dumps({"ids": IDS[row : row + 2], "status": 500, "response": "Internal Server Error"})
    tensors = [{"name": name, "shape": [2, 1], "data": each[row : row + 2]} for name, each in (("a", OLD), ("b", NEW))]
    return json.dumps({"ids": IDS[row : row + 2], "status": 200, "response": {"outputs": tensors}})


PLAIN, GROUPED, EVERY_METRIC = map(_stored, ("1-plain", "1-groups-and-gaps", "1-every-metric"))
OF_QUANTILES, WITH_BUCKETS, OF_MODELS = map(_stored, ("1-quantiles", "2-groups", "2-models-and-clusters"))
_LOG = "\n".join(map(_log_line, _ROWS[::2])).encode()
FILES = {
    "t.csv": _written(_FRAME.write_csv),
    "t.tsv": _written(_FRAME.write_csv, separator="\t"),
    "t.ndjson": _written(_FRAME.write_ndjson),
    "t.parquet": _written(_FRAME.write_parquet),
    "t.arrow": _written(_FRAME.write_ipc),
    "t.xlsx": _written(_FRAME.write_excel, worksheet="week"),
    "t.json": json.dumps(ONE | {"metrics": ["mae"]}).encode(),
    "t.pdf": b"%PDF-1.7",
    "bare.csv": "Köln|1,5|2\nKöln|3|2,5\nBonn|4|6\n".encode("cp1252"),
    "dirty.csv": b"y_true,y_pred\n1,2\n3,oops\n4,5\n",
    "unnamed.csv": b"a,b,c\n1,2,3\n4,5,7\n",
    "totals.csv": b"item,y_true,y_pred\na,1,2\nb,3,5\nc,7,6\nTotal,11,13\n",
    "cut.parquet": _written(_FRAME.write_parquet)[:200],
    "plain.json": json.dumps(PLAIN).encode(),
    "models.json": json.dumps(OF_MODELS).encode(),
    "canary.csv": _csv(actual=Y, predicted=CANARY["y_pred"], arm=ARM, region=REGION),
    "backtest.csv": _csv(y=Y, unique_id=SERIES, ds=DAY, cutoff=CUTOFF, old=OLD, new=NEW, new_lo=LOWER, new_hi=UPPER),
    "past.csv": _csv(y=PAST["y_true"], unique_id=PAST["series"], ds=PAST["time"]),
    "labels.csv": _csv(order=[*IDS[5:], "r9"], actual=[*Y[5:], 1.0], written=[*_ROWS[5:], 0]),
    "log.ndjson": _LOG,
    "logs/01.ndjson.gz": gzip.compress(_LOG),
    "records.json": _written(_FRAME.write_json),
    "typed.parquet": _written(lambda file: pq.write_table(TYPED, file)),
    "typed.arrow": _written(pl.from_arrow(TYPED).write_ipc),
}


def post(path, body=None, /, **fields):
    return {"method": "POST", "url": path, "json": (body or {}) | fields}


def send(url, content, media_type="application/json", **headers):
    return {"method": "POST", "url": url, "content": content, "headers": {"content-type": media_type, **headers}}


def upload(url, name="t.csv", **companions):
    files = {part: (each, FILES[each]) for part, each in {"file": name, **companions}.items()}
    return {"method": "POST", "url": url, "files": files}
