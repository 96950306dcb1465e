"""A broken model does not pass the monitor, however it is asked."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

import regscore
from benchmarks.calibration import monitor as studies
from benchmarks.calibration.errors import NORMAL
from tests.cli.running import reply_of
from tests.commands import run_cli
from tests.datasets import note_codes
from tests.replies import outcome_of, width_of
from tests.report.pages import Page
from tests.serving import ROOT

N = 6_000
COLUMNS = {"y_true": "actual", "y_pred": "predicted", "groups": "region", "metrics": "mae"}


def month(seed, scale=lambda rows: 1):
    """`scale` takes the rows, and gives a factor for their errors. West was always hard."""
    rng = np.random.default_rng(seed)
    seconds = np.sort(rng.integers(0, 30 * 86_400, N))
    rows = pd.DataFrame(
        {
            "at": pd.Timestamp("2026-03-01") + pd.to_timedelta(seconds, unit="s"),
            "region": rng.choice(["east", "north", "south", "west"], N),
            "predicted": rng.normal(100, 20, N),
        }
    )
    rows["day"] = rows["at"].dt.day
    miss = rng.normal(0, 2, N) * np.where(rows.region == "west", 4, 1)
    return rows.assign(actual=rows.predicted + miss * scale(rows))


PAST = month(seed=0)
SOUND = month(seed=1)
BROKEN = month(2, lambda rows: np.where((rows.region == "east") & (rows.day >= 18), 2.5, 1))
REFERENCE = regscore.summarize(PAST, **COLUMNS, confidence=0.95)


def checked(rows, **options):
    return regscore.evaluate(rows, **{**COLUMNS, "reference": REFERENCE, "margin": 0.1, **options})


def headline(reply):
    return reply["decision"]["reasons"][0]["message"]


@pytest.mark.parametrize("options", [{}, {"time": "at"}, {"time": "day"}], ids=str)
def test_a_lasting_change_does_not_widen_its_own_interval(options):
    ninefold = month(3, lambda rows: np.where(rows.day >= 24, 9, 1))
    (change,) = checked(ninefold, groups=None, **options)["changes"]
    (of_rows,) = checked(ninefold, groups=None, allow="autocorrelated_errors")["changes"]
    assert change["beyond_margin"]
    assert width_of(change) == pytest.approx(width_of(of_rows), rel=0.1)


def test_a_sound_month_with_times_is_as_sharp_as_its_rows():
    timed = checked(SOUND, time="at")
    assert outcome_of(timed) == "pass"
    assert timed["changes"] == checked(SOUND)["changes"]


def test_neighbours_that_are_alike_raise_no_alarm():
    assert max(studies.false_alarms(NORMAL, trials=6, rows_together=20).values()) == 0


def test_a_group_counts_from_min_group_size_on():
    assert outcome_of(checked(BROKEN)) == "fail"
    assert outcome_of(checked(BROKEN, min_group_size=N // 2)) == "pass"


def test_the_worst_group_comes_first():
    factors = {"east": 1.4, "north": 1, "south": 9, "west": 1}
    reply = checked(month(4, lambda rows: rows.region.map(factors)))
    message = reply["decision"]["reasons"][1]["message"]
    assert "('south' and 'east')" in message
    assert message.endswith("in south, the worst.")


def test_a_large_group_with_no_labels_is_undecided_until_it_is_let_off():
    rows = BROKEN.assign(actual=BROKEN.actual.where(BROKEN.region != "east"))
    reply = checked(rows, missing="drop")
    assert outcome_of(reply) == "undecided"
    assert "('east')" in headline(reply)
    assert "raise min_group_size" in headline(reply)
    n_east = int((rows.region == "east").sum())
    assert outcome_of(checked(rows, missing="drop", min_group_size=n_east + 1)) == "pass"

    summary = regscore.summarize(rows, **COLUMNS, missing="drop", confidence=0.95)
    assert outcome_of(regscore.merge([summary], reference=REFERENCE, margin=0.1)) == "undecided"


def test_so_is_one_whose_predictions_found_no_truth():
    log = BROKEN.drop(columns="actual").assign(order=range(N))
    labels = pd.DataFrame({"order": range(N), "actual": BROKEN.actual})
    reply = checked(log, id="order", truth=labels[BROKEN.region != "east"], margin=0.5)
    assert outcome_of(reply) == "undecided"
    assert "('east')" in headline(reply)
    assert reply["predictions"][0]["n"] == N

    latest_day_is_out = labels[BROKEN.day < 17]
    assert outcome_of(checked(log, id="order", truth=latest_day_is_out, by="at:week")) == "pass"


def test_failed_predictions_do_not_pass():
    rows = SOUND.assign(predicted=SOUND.predicted.where(np.arange(N) % 5 < 3))
    reply = checked(rows, missing="drop")
    assert reply["decision"]["reasons"][0]["code"] == "few_answers"


@pytest.mark.parametrize(
    ("options", "since"),
    [({"time": "at"}, "2026-03-18"), ({"by": "at:day"}, "2026-03-18"), ({"time": "day"}, 18)],
)
def test_since_passes_over_one_bad_day(options, since):
    rows = month(5, lambda rows: np.select([rows.day == 4, rows.day >= 18], [9, 2], 1))
    reply = checked(rows, **options)
    assert reply["decision"]["since"] == since
    assert str(since) in headline(reply)
    assert checked(BROKEN, **options)["decision"]["since"] == since


def test_a_fault_that_is_over_has_no_since():
    rows = month(6, lambda rows: np.where(rows.day.between(5, 20), 3, 1))
    decision = checked(rows, time="at")["decision"]
    assert decision["outcome"] == "fail"
    assert "since" not in decision


@pytest.mark.parametrize("options", [{"time": "at"}, {"by": "at:day"}], ids=str)
def test_daily_summaries_give_the_since_of_their_rows_in_any_order(options):
    rows = month(7, lambda rows: np.where(rows.day >= 18, 2, 1))
    days = [
        regscore.summarize(day, **COLUMNS, confidence=0.95, **options)
        for _, day in rows.groupby("day")
    ]
    later = regscore.merge(days[:9:-1])["summary"]
    stored = json.loads(json.dumps([later, *days[:10]]))
    assert regscore.merge(stored, reference=REFERENCE)["decision"]["since"] == "2026-03-18"


def test_predictions_agree_with_students_interval():
    reply = checked(SOUND, groups=None)
    (shift,) = reply["predictions"]
    expected = ttest_ind(SOUND.predicted, PAST.predicted).confidence_interval(0.99)
    assert shift["mean"] == pytest.approx(SOUND.predicted.mean())
    assert shift["reference"] == pytest.approx(PAST.predicted.mean())
    assert [shift["low"], shift["high"]] == pytest.approx(expected, abs=0.02)
    assert shift["moved"] is False


def unlabelled_with_another_unit_in_the_east():
    rows = SOUND.drop(columns="actual")
    return rows.assign(predicted=rows.predicted * np.where(rows.region == "east", 1.5, 1))


def test_a_shift_shows_before_the_labels_come(client):
    rows = unlabelled_with_another_unit_in_the_east()
    request = {
        "y_pred": rows.predicted.tolist(),
        "groups": {"region": rows.region.tolist()},
        "metrics": ["mae"],
        "reference": [REFERENCE],
    }
    reply = client.post("/evaluate", json=request).json()
    assert outcome_of(reply) == "undecided"
    assert headline(reply).startswith("No labels yet, but the predictions for east are 49% higher")
    moved = [each.get("key") for each in reply["predictions"] if each["moved"]]
    assert moved == [None, "east"]

    gauges = client.post("/evaluate", json=request, headers={"Accept": "text/plain; version=0.0.4"})
    assert 'regscore_prediction_moved{by="region",key="east",output=""} 1' in gauges.text
    assert Page(client.post("/report", json=request).text).headline[0] == headline(reply)


def test_a_stored_reference_without_those_moments_gives_a_note_in_their_place():
    stored = json.loads((ROOT / "tests/data/summaries/format-2-groups.json").read_bytes())
    reply = regscore.evaluate(**stored["request"], reference=stored["summary"])
    assert outcome_of(reply) != "fail"
    assert "predictions" not in reply
    assert "no_prediction_moments" in note_codes(reply)
    again = regscore.summarize(**stored["request"])
    assert regscore.evaluate(**stored["request"], reference=again)["predictions"]


def test_a_table_is_the_reference_at_every_door(client, tmp_path):
    expected = checked(BROKEN)["changes"]
    assert checked(BROKEN, reference=PAST)["changes"] == expected

    PAST.to_parquet(tmp_path / "past.parquet")
    BROKEN.to_parquet(tmp_path / "now.parquet")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in COLUMNS.items()]
    command = ["evaluate", tmp_path / "now.parquet", "--reference", tmp_path / "past.parquet"]
    assert reply_of(*command, *flags, "--margin=0.1")["changes"] == expected

    files = {
        "file": ("now.parquet", BROKEN.to_parquet()),
        "reference": ("past.parquet", PAST.to_parquet()),
    }
    reply = client.post("/evaluate", params=COLUMNS | {"margin": 0.1}, files=files).json()
    assert reply["changes"] == expected

    of_arrays = regscore.evaluate(
        BROKEN.actual,
        BROKEN.predicted,
        groups={"region": BROKEN.region},
        metrics="mae",
        margin=0.1,
        reference=PAST,
    )
    assert of_arrays["changes"] == expected


def test_a_reference_table_need_not_have_times_and_may_share_the_truth():
    validation = PAST[["actual", "predicted", "region"]]
    reply = checked(BROKEN, reference=validation, time="at", by="region*time:week")
    assert reply["decision"]["since"] == "2026-03-18"

    log = pd.concat([PAST, BROKEN], ignore_index=True).assign(order=range(2 * N))
    predictions = log.drop(columns="actual")
    joined = checked(
        predictions[N:], reference=predictions[:N], truth=log[["order", "actual"]], id="order"
    )
    assert joined["changes"] == checked(BROKEN)["changes"]


def test_a_crossing_with_a_period_meets_the_same_crossing_without_it():
    by = "region*predicted:100*at:month"
    reply = checked(BROKEN, reference=PAST, groups=None, by=by)
    assert len(reply["changes"]) == 1 + 4 * 2
    assert "not_in_reference" not in note_codes(reply)


def test_a_named_truth_may_be_absent_only_beside_a_table_that_has_it():
    rows = unlabelled_with_another_unit_in_the_east()
    assert headline(checked(rows, reference=PAST)).startswith("No labels yet")
    with pytest.raises(regscore.InputError, match="actual"):
        checked(rows)


def test_a_fault_in_the_reference_is_said_to_be_there(tmp_path):
    (tmp_path / "now.csv").write_text("actual,predicted\n1,2\n")
    (tmp_path / "past.csv").write_text("actual,predicted\n1,2\n3,oops\n")
    done = run_cli("evaluate", tmp_path / "now.csv", "--reference", tmp_path / "past.csv")
    assert done.returncode == 2
    assert "In the reference: " in done.stderr
    assert "past.csv" in done.stderr


def test_the_report_leads_with_what_changed():
    options = {**COLUMNS, "reference": REFERENCE, "margin": 0.1, "time": "at"}
    page = Page(regscore.report(BROKEN, **options))
    assert page.headline[0].endswith("In east, it has been worse since 2026-03-18.")
    assert "Reference: " in page["summary"].text
    assert "the worst is east" in page["weak-spots"].text
    assert "MAE over time: east" in page["periods"].text
    assert 'id="weak-spots"' not in regscore.report(SOUND, **options)


def test_one_huge_error_is_no_pass_and_its_interval_is_possible():
    rows = SOUND.copy()
    rows.loc[100, "predicted"] *= 1_000
    reply = checked(rows)
    assert outcome_of(reply) == "undecided"
    assert headline(reply).startswith("The model may be far worse than its reference")
    assert min(change["relative"]["low"] for change in reply["changes"]) > -1


def test_late_labels_in_the_easy_groups_do_not_fail_a_sound_model():
    is_late = (SOUND.region != "west") & (SOUND.index % 4 > 0)
    rows = SOUND.assign(actual=SOUND.actual.mask(is_late))
    reply = checked(rows, missing="drop", by="at:week")
    assert reply["changes"][0]["beyond_margin"]
    assert outcome_of(reply) == "undecided"
    assert "since" not in reply["decision"]


def test_a_fault_in_every_group_is_not_laid_at_one():
    rows = SOUND.assign(predicted=SOUND.predicted * np.where(SOUND.day >= 18, 3, 1))
    message = headline(checked(rows, time="at"))
    assert "It has been worse since 2026-03-18. The predictions are " in message


def test_an_output_with_small_numbers_is_watched_on_its_own():
    def with_shares(rows, factor=1):
        miss = (rows.predicted - rows.actual) * factor
        return rows.assign(share=rows.actual / 100, predicted_share=(rows.actual + miss) / 100)

    def watched(factor, **options):
        return regscore.evaluate(
            with_shares(SOUND, factor),
            y_true=["actual", "share"],
            y_pred=["predicted", "predicted_share"],
            output_names=["minutes", "share"],
            reference=with_shares(PAST),
            metrics="mae",
            margin=0.1,
            **options,
        )

    assert outcome_of(watched(factor=1)) == "pass"
    broken = watched(factor=4)
    assert outcome_of(broken) == "fail"
    (worse,) = (change for change in broken["changes"] if change["beyond_margin"])
    assert (worse["by"], worse["key"]) == ("output", "share")
    assert worse["relative"]["difference"] == pytest.approx(3, abs=0.2)
    assert outcome_of(watched(factor=4, output_weights=[1, 0])) == "pass"


def test_the_changes_of_outputs_are_in_every_format(tmp_path):
    for name, rows in (("past", PAST), ("now", BROKEN)):
        both = rows.assign(double=2 * rows.actual, predicted_double=2 * rows.predicted)
        both.to_csv(tmp_path / f"{name}.csv", index=False)
    columns = ["--y-true=actual", "--y-true=double", "--y-pred=predicted"]
    columns += ["--y-pred=predicted_double", "--groups=region", "--time=at", "--metrics=mae"]
    files = [f"--output={tmp_path / 'out'}.{ending}" for ending in ("prom", "html", "md", "csv")]
    reference = f"--reference={tmp_path / 'past.csv'}"
    done = run_cli("evaluate", tmp_path / "now.csv", reference, *columns, *files)
    assert done.returncode == 1, done.stderr
    assert (tmp_path / "out.prom").read_text().count('regscore_change{by="output"') == 2
    assert "output: 1" in Page((tmp_path / "out.html").read_text())["changes"].column("Rows")
