"""A file or a frame for each model gives the reply of one table with a column for each."""

import json
from pathlib import PurePosixPath

import polars as pl
import pytest

import regscore
from regscore.readers.model_names import names_after
from tests.api.problems import problem_of
from tests.cli.running import flags_of, refusal_line, reply_of
from tests.commands import run_cli
from tests.datasets import assert_alike
from tests.serving import in_process
from tests.sums.sales import sales

WIDE = sales(n_days=28).with_row_index("key").rename({"sold": "actual"})
NAMES = ["old", "new"]  # not in the order of the alphabet
OLD, NEW = (WIDE.select(pl.exclude(NAMES), prediction=name) for name in NAMES)
SHUFFLED = NEW.sample(fraction=1, shuffle=True, seed=0)
TRUTH = WIDE.select("key", "shop", "actual").reverse()


def scores_of(reply):
    return {key: reply[key] for key in reply if key not in ("columns", "join", "match_rate")}


def of_one_table(rows=WIDE, **options):
    return scores_of(regscore.compare(rows, models=NAMES, **options))


def bare(frame):
    return frame.select("key", "prediction")


class RefusalError(Exception):
    pass


@pytest.fixture(params=["prompt", "http", "python"])
def compare(request, client, tmp_path):
    """Compares two tables through one front door. A refusal's options are spelled as in Python."""

    def at_the_prompt(tables, options):
        for name, table in tables.items():
            table.write_csv(tmp_path / f"{name}.csv")
        if "truth" in tables:
            options = options | {"truth": tmp_path / "truth.csv"}
        files = [tmp_path / f"{name}.csv" for name in NAMES]
        done = run_cli("compare", *files, *flags_of(options), "--json")
        if done.returncode == 2:
            raise RefusalError(refusal_line(done).replace("--", "").replace(".csv", ""))
        return json.loads(done.stdout)

    def over_http(tables, options):
        parts = [
            ("truth" if name == "truth" else "file", (f"{name}.csv", table.write_csv()))
            for name, table in tables.items()
        ]
        response = client.post("/compare", params=options, files=parts)
        if response.is_error:
            raise RefusalError(problem_of(response, 422)["detail"].replace(".csv", ""))
        return response.json()

    def in_python(tables, options):
        truth = tables.pop("truth", None)
        try:
            return regscore.compare(models=tables, truth=truth, **options)
        except regscore.InputError as error:
            raise RefusalError(error.detail) from None

    def run(old, new, truth=None, **options):
        tables = {"old": old, "new": new} | ({} if truth is None else {"truth": truth})
        door = {"prompt": at_the_prompt, "http": over_http, "python": in_python}[request.param]
        return scores_of(door(tables, options))

    return run


def test_tables_with_the_same_truths_meet_by_position(compare):
    options = {"groups": "shop", "time": "day"}
    assert compare(OLD, NEW.select("actual", "prediction"), **options) == of_one_table(**options)


def test_tables_in_another_order_are_refused_and_then_meet_by_id(compare):
    with pytest.raises(
        RefusalError, match=r"new: Column 'actual', row \d+ has another truth.* with id"
    ):
        compare(OLD, SHUFFLED)
    assert compare(OLD, SHUFFLED, id="key", groups="shop") == of_one_table(groups="shop")


def test_tables_of_other_lengths_are_refused(compare):
    with pytest.raises(RefusalError, match=r"new: It has 335 rows, and \S*old has 336.* with id"):
        compare(OLD, NEW[1:])


def test_the_truth_may_come_apart_with_its_labels(compare):
    reply = compare(bare(OLD), bare(SHUFFLED), TRUTH, id="key", groups="shop")
    assert reply == of_one_table(groups="shop")


def test_the_only_column_beside_the_id_holds_the_predictions(compare):
    old = bare(OLD).rename({"prediction": "ridge"})
    new = bare(SHUFFLED).rename({"prediction": "forest"})
    assert compare(old, new, TRUTH, id="key") == of_one_table()
    with pytest.raises(RefusalError, match="old: No column is named y_pred"):
        compare(old.with_columns(lasso=1.0), new, TRUTH, id="key")


def test_a_table_that_lacks_the_named_predictions_is_the_one_that_is_refused(compare):
    new = bare(SHUFFLED).rename({"prediction": "forest"})
    with pytest.raises(RefusalError, match="new: There is no column 'prediction'"):
        compare(bare(OLD), new, TRUTH, id="key", y_pred="prediction")


def test_one_table_may_hold_the_truth_for_all(compare):
    with pytest.raises(RefusalError, match="If only one table has the truth, give id"):
        compare(OLD, bare(SHUFFLED))
    assert compare(OLD, bare(SHUFFLED), id="key", groups="shop") == of_one_table(groups="shop")


def test_truths_that_differ_for_an_id_are_refused_until_they_are_given_once(compare):
    mended = SHUFFLED.with_columns(pl.col("actual") + (pl.col("key") == 7))
    with pytest.raises(
        RefusalError, match=r"new: .* id '7' with another y_true than 'old'.* in truth"
    ):
        compare(OLD, mended, id="key")
    assert compare(OLD, mended, TRUTH, id="key") == of_one_table()


def test_an_id_that_one_table_lacks_is_a_missing_prediction(compare):
    with pytest.raises(RefusalError, match=r"has no record in 'models\.old\.y_pred'"):
        compare(OLD[10:], SHUFFLED, id="key")
    reply = compare(OLD[10:], NEW[:-20], id="key", missing="drop")
    assert (reply["n"], reply["n_dropped"]) == (306, 30)
    rates = [model["answer_rate"] for model in reply["models"]]
    assert rates == pytest.approx([326 / 336, 316 / 336])
    expected = of_one_table(WIDE[10:-20])["models"]
    assert_alike(
        [each["metrics"] for each in reply["models"]], [each["metrics"] for each in expected]
    )


@pytest.mark.parametrize("key", [{}, {"id": "key"}], ids=["by position", "by id"])
def test_a_faulty_cell_is_named_in_its_own_table(compare, key):
    gappy = NEW.with_columns(prediction=pl.when(pl.col("key") != 4).then("prediction"))
    with pytest.raises(RefusalError, match=r"new: Column 'prediction', row [56] is missing"):
        compare(OLD, gappy, **key)


@pytest.mark.parametrize("key", [{}, {"id": ["shop", "item", "day"]}], ids=["by position", "by id"])
def test_the_models_may_be_summed(compare, key):
    options = {"time": "day", "sum_by": "shop*time:week", "baseline": "new"}
    assert compare(OLD, NEW, **options, **key) == of_one_table(**options)


@pytest.mark.parametrize("key", [{}, {"id": "key"}], ids=["by position", "by id"])
class TestInEitherWay:
    def test_each_table_may_name_its_predictions_otherwise(self, key):
        models = {
            "old": OLD.rename({"prediction": "old"}),
            "new": NEW.rename({"prediction": "y_pred"}),
        }
        assert scores_of(regscore.compare(models=models, **key)) == of_one_table()

    def test_each_model_has_its_own_bounds(self, key):
        around = {"low": pl.col("prediction") - 3, "high": pl.col("prediction") + 3}
        models = {"old": OLD.with_columns(**around), "new": NEW.with_columns(**around)}
        options = {"y_lower": "low", "y_upper": "high", "metrics": "coverage@0.8"}
        reply = regscore.compare(models=models, **options, **key)
        expected = [((WIDE[name] - WIDE["actual"]).abs() <= 3).mean() for name in NAMES]
        coverages = [model["metrics"]["coverage@0.8"] for model in reply["models"]]
        assert coverages == pytest.approx(expected)

    def test_a_truth_in_float32_is_the_same_truth(self, key):
        third = pl.col("actual") / 3
        models = {"old": OLD.with_columns(third), "new": NEW.with_columns(third.cast(pl.Float32))}
        reply = regscore.compare(models=models, **key)
        assert scores_of(reply) == of_one_table(WIDE.with_columns(third))

    def test_an_unknown_baseline_is_refused(self, key):
        with pytest.raises(regscore.InputError, match="baseline is not one of the models"):
            regscore.compare(models={"old": OLD, "new": NEW}, baseline="best", **key)


def test_ids_that_lost_their_zeros_in_one_table_are_not_dropped_in_silence():
    padded = pl.col("key").cast(pl.String).str.zfill(2)
    options = {"id": "key", "missing": "drop"}
    with pytest.raises(regscore.InputError, match=r"For 10 ids of .* write it alike") as caught:
        regscore.compare(models={"old": OLD.with_columns(padded), "new": NEW}, **options)
    assert caught.value.code == "similar_ids"
    models = {"old": OLD.with_columns(padded), "new": NEW.with_columns(padded)}
    assert scores_of(regscore.compare(models=models, **options)) == of_one_table()


def test_forecasts_of_two_cutoffs_stay_apart():
    def backtest(frame):
        return pl.concat([frame.with_columns(made=1), frame.with_columns(made=2)])

    models = {"old": backtest(OLD), "new": backtest(SHUFFLED)}
    reply = regscore.compare(models=models, id="key", cutoff="made")
    assert scores_of(reply) == of_one_table(backtest(WIDE), cutoff="made")


def test_beside_the_values_of_the_truth_a_frame_holds_outputs():
    truth = WIDE.select(a="actual", b="actual")
    models = {name: WIDE.select(a=name, b=name) for name in NAMES}
    assert len(regscore.compare(truth, models)["models"][0]["outputs"]) == 2


def test_submissions_to_a_competition_need_no_column_named(tmp_path):
    for name, column in {"old": "old", "new": "new", "solution": "actual"}.items():
        WIDE.select(Id="key", Price=column).write_csv(tmp_path / f"{name}.csv")
    files = [tmp_path / f"{name}.csv" for name in NAMES]
    assert (
        scores_of(reply_of("compare", *files, "--truth", tmp_path / "solution.csv"))
        == of_one_table()
    )


@pytest.mark.parametrize("shared", ["aisle", "revenue"])
def test_the_one_column_that_all_tables_share_is_not_their_predictions(shared):
    rows = WIDE.with_columns(aisle=pl.col("key") % 7, revenue="actual")
    models = {name: rows.select("key", shared, name) for name in NAMES}
    joining = {"models": models, "id": "key", "truth": rows.select("key", "aisle", "revenue")}
    with pytest.raises(regscore.InputError, match="Name the column with y_true"):
        regscore.compare(**joining)
    assert scores_of(regscore.compare(**joining, y_true="revenue")) == of_one_table()


def test_files_of_one_name_and_folders_of_parts_are_named_after_the_folders(tmp_path):
    for name, table in {"old": OLD, "new": NEW}.items():
        (tmp_path / name).mkdir()
        table[:200].write_parquet(tmp_path / name / "first.parquet")
        table[200:].write_csv(tmp_path / name / "second.csv")
    firsts = [tmp_path / name / "first.parquet" for name in NAMES]
    assert scores_of(reply_of("compare", *firsts)) == of_one_table(WIDE[:200])
    folders = [tmp_path / name for name in NAMES]
    assert scores_of(reply_of("compare", *folders, "--id", "key")) == of_one_table()


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("a.csv b.v2.parquet c.csv.gz", "a b.v2 c"),
        ("one/p.csv two/p.csv q.csv", "one two q"),
        ("one/out/p.csv two/out/p.csv", "one two"),
        ("out/p.csv out/p.parquet", "p.csv p.parquet"),
        ("a/x/p.csv a/y/p.csv b/x/p.csv", "a/x/p.csv a/y/p.csv b/x/p.csv"),
    ],
)
def test_names(paths, names):
    assert names_after(list(map(PurePosixPath, paths.split()))) == names.split()


@pytest.fixture
def files(tmp_path):
    OLD.write_csv(tmp_path / "old.csv")
    NEW.write_csv(tmp_path / "new.csv")
    return [tmp_path / "old.csv", tmp_path / "new.csv"]


def test_a_file_that_comes_twice_is_refused(files):
    assert "Give each file once" in refusal_line(run_cli("compare", *files, files[0]))


def test_a_cluster_is_refused(files):
    assert "Leave out --scheduler" in refusal_line(run_cli("compare", *files, "--scheduler=local"))


def test_parts_of_one_table_are_told_to_name_their_models(tmp_path):
    WIDE[:100].write_csv(tmp_path / "one.csv")
    WIDE[100:].write_csv(tmp_path / "two.csv")
    parts = [tmp_path / "one.csv", tmp_path / "two.csv"]
    assert "name each with --models" in refusal_line(run_cli("compare", *parts))
    assert reply_of("compare", *parts, "--models=old", "--models=new")["n"] == WIDE.height


@pytest.mark.parametrize(
    "command", [["compare"], ["compare", "--id=key"], ["report", "--baseline=old"]]
)
def test_the_report_compares_the_files(files, tmp_path, command):
    run_cli(*command, *files, "-o", tmp_path / "report.html")
    assert "Model comparison" in (tmp_path / "report.html").read_text()


def test_python_reports_on_frames():
    assert "Model comparison" in regscore.report(models={"old": OLD, "new": NEW})


PARTS = [("file", ("old.csv", OLD.write_csv())), ("file", ("new.csv", NEW.write_csv()))]


@pytest.mark.parametrize(
    "route", ["evaluate", "summarize", "merge", "columns", "report", "compare?models=a"]
)
def test_elsewhere_a_form_takes_one_file(client, route):
    assert "Send one file" in problem_of(client.post(f"/{route}", files=PARTS), 422)["detail"]


def test_the_limits_hold_for_all_the_files_together(client):
    with in_process(max_values=3 * WIDE.height) as limited:
        assert limited.post("/evaluate", files=PARTS[:1]).is_success
        assert problem_of(limited.post("/compare", files=PARTS), 413)["code"] == "too_many_values"
    many = [("file", (f"{number}.csv", "y_true,y_pred\n1,2\n")) for number in range(101)]
    assert "more than 100 files" in problem_of(client.post("/compare", files=many), 422)["detail"]
