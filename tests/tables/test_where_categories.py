"""A rule of `where` on an ordered categorical goes by the order of the categories."""

import pandas as pd
import polars as pl
import pytest

import regscore
from tests.tables.files import arrow, parquet, read, refusal

SIZES = ["tiny", "small", "medium", "large"]
CELLS = ["large", "small", None, "medium", "small"]
NUMBERS = [1, 2, 3, 4, 5]


def frame_of(cells=CELLS, categories=SIZES, ordered=True):
    size = pd.Categorical(cells, categories, ordered=ordered)
    return pd.DataFrame({"size": size, "y_true": NUMBERS, "y_pred": 0.0})


def kept_by(rule, frame):
    source = parquet(frame, row_group_size=2)
    return read(source, "parquet", where=[rule]).fields["y_true"].tolist()


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        ("size>=medium", [1, 4]),
        ("size>medium", [1]),
        ("size<medium", [2, 5]),
        ("size>tiny", [1, 2, 4, 5]),
        ("size!=small", [1, 3, 4]),
    ],
)
def test_files_keep_the_order(rule, kept):
    assert kept_by(rule, frame_of()) == kept
    assert read(arrow(frame_of()), "arrow", where=[rule]).fields["y_true"].tolist() == kept


def test_frames_and_logs_keep_it_too():
    enum = pl.Series(CELLS, dtype=pl.Enum(SIZES))
    of_polars = pl.DataFrame({"size": enum, "y_true": NUMBERS, "y_pred": 0.0})
    log = frame_of().assign(y_pred='{"predictions": [0]}')
    for frame in (frame_of(), of_polars, log):
        reply = regscore.evaluate(data=frame, y_pred="y_pred", where="size>=medium", metrics="mae")
        assert reply["metrics"] == {"mae": (1 + 4) / 2}


def test_a_value_that_is_no_category_is_refused():
    error = refusal(parquet(frame_of()), "parquet", where=["size>=Medium"])
    assert "Give one of 'tiny', 'small', 'medium'" in error.detail
    assert kept_by("size>=medium", frame_of()) == [1, 4]


def test_a_word_among_numbers_has_its_place():
    frame = frame_of(["1", "2", "many", "none", "2"], ["none", "1", "2", "many"])
    assert kept_by("size>=2", frame) == [2, 3, 5]


def test_numbers_and_unordered_categories_compare_as_in_any_column():
    numbers = frame_of(["1", "10", "2", "2", "1"], ["1", "10", "2"])
    assert kept_by("size>=2", numbers) == [2, 3, 4]
    assert kept_by("size>=medium", frame_of(ordered=False)) == [2, 4, 5]
