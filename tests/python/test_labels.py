"""Labels of every ordinary type, as arrays and in a frame."""

import subprocess
import sys
from datetime import date, datetime, time
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pytest

import regscore

Y = [1, 2, 3]
P = [2, 4, 7]
MOMENTS = pd.to_datetime(["2026-01-31 00:00:00.0", "2026-01-31 03:00:00.5", None])
SIZES = ["small", "large", None]


def errors_by_key(reply):
    return {group["key"]: group["metrics"]["mae"] for group in reply["groups"]}


def frame_with(labels, **columns):
    """A frame of the labels' own library, which has them as `label`."""
    library = pl if isinstance(labels, pl.Series) else pd
    return library.DataFrame({**columns, "label": labels})


@pytest.mark.parametrize(
    ("labels", "keys"),
    [
        ([True, False, None], ["true", "false", ""]),
        (pd.array([True, False, pd.NA]), ["true", "false", ""]),
        (pd.array(["a", "b", pd.NA]), ["a", "b", ""]),
        (pd.array([7, 8, pd.NA]), ["7", "8", ""]),
        ([7, "a", pd.NA], ["7", "a", ""]),
        ([0.5, 7.0, np.nan], ["0.5", "7", ""]),
        (np.array([0.1, 1.5e-7, np.inf]), ["0.1", "1.5e-7", "inf"]),
        (np.array([0.1, 2, np.nan], np.float32), ["0.1", "2", ""]),
        ([Decimal("1.50"), Decimal("20.00"), None], ["1.5", "20", ""]),
        ([date(2026, 1, 31), date(2026, 2, 1), pd.NaT], ["2026-01-31", "2026-02-01", ""]),
        (
            [datetime(2026, 1, 31), datetime(2026, 1, 31, 3), None],
            ["2026-01-31", "2026-01-31 03:00:00", ""],
        ),
        ([time(3), time(3, 10, 0, 250000), None], ["03:00:00", "03:10:00.25", ""]),
        (MOMENTS, ["2026-01-31", "2026-01-31 03:00:00.5", ""]),
        (pl.Series(MOMENTS), ["2026-01-31", "2026-01-31 03:00:00.5", ""]),
        (MOMENTS.tz_localize("UTC"), ["2026-01-31 00:00:00Z", "2026-01-31 03:00:00.5Z", ""]),
        (
            MOMENTS.tz_localize("Europe/Paris"),
            ["2026-01-31 00:00:00+0100", "2026-01-31 03:00:00.5+0100", ""],
        ),
        (pd.PeriodIndex(["2026-01", "2026-02", None], freq="M"), ["2026-01", "2026-02", ""]),
        ([UUID(int=1), UUID(int=2), None], [str(UUID(int=1)), str(UUID(int=2)), ""]),
        (pd.Categorical(SIZES), ["small", "large", ""]),
        (pl.Series(SIZES, dtype=pl.Categorical), ["small", "large", ""]),
        (pl.Series([True, False, None]), ["true", "false", ""]),
    ],
)
def test_arrays_and_frames_spell_a_label_alike(labels, keys):
    expected = dict(zip(keys, [1, 2, 4], strict=True))
    frame = frame_with(labels, y_true=Y, y_pred=P)
    assert errors_by_key(regscore.evaluate(Y, P, groups=labels)) == expected
    assert errors_by_key(regscore.evaluate(data=frame, groups="label")) == expected


@pytest.mark.parametrize(
    "bins",
    [
        pd.qcut(pd.Series([100, 5, 20, 9, 1000, 3]), 3),
        pd.qcut(pd.Series([100, 5, 20, 9, 1000, 3]), 3, labels=["low", "mid", "high"]),
        pl.Series(
            ["high", "low", "mid", "mid", "high", "low"],
            dtype=pl.Enum(["low", "unused", "mid", "high"]),
        ),
    ],
)
def test_bins_keep_their_own_order(bins):
    columns = {"y_true": [0] * 6, "y_pred": [3, 1, 2, 2, 3, 1]}
    as_text = list(map(str, bins))
    high, low, middle = as_text[:3]
    expected = [(low, 1), (middle, 2), (high, 3)]
    of_arrays = regscore.evaluate(**columns, groups=bins)
    assert list(errors_by_key(of_arrays).items()) == expected
    of_frame = regscore.evaluate(data=frame_with(bins, **columns), groups="label")
    assert list(errors_by_key(of_frame).items()) == expected

    summary = regscore.summarize(**columns, groups=bins)
    summary_of_text = regscore.summarize(**columns, groups=as_text)
    assert errors_by_key(regscore.merge([summary])) == dict(expected)
    assert errors_by_key(regscore.merge([summary, summary_of_text])) == dict(expected)


def test_other_fields_take_them_too():
    days = pd.Series(pd.date_range("2026-01-31", periods=3))
    features = {"day": days, "new": np.array([True, True, False]), "size": [0.5, pd.NA, 2]}
    truth = {"id": [day.date() for day in days[::-1]], "y_true": Y[::-1]}
    reply = regscore.evaluate(
        y_pred=P, id=days, truth=truth, features=features, by=["day:month", "new", "size:1"]
    )
    expected = {
        "2026-01": 1,
        "2026-02": 3,
        "true": 1.5,
        "false": 4,
        "[-inf, 1)": 1,
        "[1, inf)": 4,
        "": 2,
    }
    assert errors_by_key(reply) == expected


@pytest.mark.parametrize("label", [True, 0.5])
def test_json_still_refuses_them(client, label):
    reply = client.post("/evaluate", json={"y_true": [1], "y_pred": [1], "groups": [label]})
    assert reply.status_code == 422
    assert reply.json()["code"] == "invalid_label"


@pytest.mark.parametrize("label", [object(), 2.0**60])
def test_what_has_no_sure_spelling_is_refused(label):
    with pytest.raises(regscore.InputError) as refusal:
        regscore.evaluate(Y, P, groups=[True, label, 1])
    assert refusal.value.code == "invalid_label"
    assert refusal.value.index == 1


def test_plain_labels_need_no_table_library():
    script = (
        "import sys, regscore\n"
        "regscore.evaluate([1, 2], [2, 2], groups={'shop': ['a', 'b'], 'till': [1, 2]})\n"
        "assert not {'polars', 'pyarrow'} & set(sys.modules)\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
