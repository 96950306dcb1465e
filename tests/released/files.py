"""The files of the recorded cases, by name. A change here needs a new recording."""

import gzip
import io
import json

import polars as pl
import pyarrow.parquet as pq

from tests.released import data


def _written(write, **options):
    file = io.BytesIO()
    write(file, **options)
    return file.getvalue()


def _csv(**columns):
    return _written(pl.DataFrame(columns).write_csv)


def _long_csv(key, predictions_by_key):
    """A row for each forecast and key, where a key is a quantile's level or a draw's number."""
    tables = [
        pl.DataFrame({"order": data.IDS, "actual": data.Y, key: value, "predicted": predictions})
        for value, predictions in predictions_by_key.items()
    ]
    return _written(pl.concat(tables).write_csv)


def _log_line(first_row):
    """A model server's call with a batch of two. One call in ten failed."""
    batch = slice(first_row, first_row + 2)
    ids = data.IDS[batch]
    if first_row % 20 == 0:
        return json.dumps({"ids": ids, "status": 500, "response": "Internal Server Error"})
    tensors = [
        {"name": "a", "shape": [2, 1], "data": data.OLD[batch]},
        {"name": "b", "shape": [2, 1], "data": data.NEW[batch]},
    ]
    return json.dumps({"ids": ids, "status": 200, "response": {"outputs": tensors}})


_LOG = "\n".join(_log_line(row) for row in data.ROWS[::2]).encode()
_TABLE = pl.DataFrame(
    {
        "actual": data.Y,
        "predicted": data.NEW,
        "old": data.OLD,
        "twin": data.TWIN,
        "gappy": data.GAPPY,
        "lo": data.LOWER,
        "hi": data.UPPER,
        "w": data.WEIGHTS,
        "region": data.REGION,
        "shop": data.SHOP,
    }
)

FILES = {
    # One table in each format
    "t.csv": _written(_TABLE.write_csv),
    "t.tsv": _written(_TABLE.write_csv, separator="\t"),
    "t.ndjson": _written(_TABLE.write_ndjson),
    "t.parquet": _written(_TABLE.write_parquet),
    "t.arrow": _written(_TABLE.write_ipc),
    "t.xlsx": _written(_TABLE.write_excel, worksheet="week"),
    "records.json": _written(_TABLE.write_json),
    # Awkward and broken tables
    "t.pdf": b"%PDF-1.7",
    "bare.csv": "Köln|1,5|2\nKöln|3|2,5\nBonn|4|6\n".encode("cp1252"),
    "dirty.csv": b"y_true,y_pred\n1,2\n3,oops\n4,5\n",
    "unnamed.csv": b"a,b,c\n1,2,3\n4,5,7\n",
    "totals.csv": b"item,y_true,y_pred\na,1,2\nb,3,5\nc,7,6\nTotal,11,13\n",
    "cut.ndjson": json.dumps({"actual": 1, "response": '{"predictions": [1,'}).encode(),
    "cut.parquet": _written(_TABLE.write_parquet)[:200],
    "typed.parquet": _written(lambda file: pq.write_table(data.TYPED, file)),
    "typed.arrow": _written(pl.from_arrow(data.TYPED).write_ipc),
    # A request, and summaries
    "t.json": json.dumps(data.ONE | data.MAE).encode(),
    "plain.json": json.dumps(data.PLAIN).encode(),
    "models.json": json.dumps(data.OF_MODELS).encode(),
    "buckets.json": json.dumps(data.WITH_BUCKETS).encode(),
    # Forecasts
    "backtest.csv": _csv(
        y=data.Y,
        unique_id=data.SERIES,
        ds=data.DAY,
        cutoff=data.CUTOFF,
        old=data.OLD,
        new=data.NEW,
        new_lo=data.LOWER,
        new_hi=data.UPPER,
    ),
    "past.csv": _csv(y=data.PAST["y_true"], unique_id=data.PAST["series"], ds=data.PAST["time"]),
    "levels.csv": _long_csv("level", {0.1: data.LOWER, 0.5: data.NEW, 0.9: data.UPPER}),
    "draws.csv": _long_csv("draw", {1: data.LOWER, 2: data.OLD, 3: data.UPPER}),
    # A served model
    "canary.csv": _csv(
        actual=data.Y,
        predicted=data.CANARY["y_pred"],
        arm=data.CANARY["variant"],
        region=data.REGION,
    ),
    "log.ndjson": _LOG,
    "logs/01.ndjson.gz": gzip.compress(_LOG),
    # Five labels have not come, and that of r9 has an older record too.
    "labels.csv": _csv(
        order=[*data.IDS[5:], "r9"], actual=[*data.Y[5:], 1.0], written=[*data.ROWS[5:], 0]
    ),
}
