"""What the report shows of scores, groups, gates, outputs and comparisons."""

import numpy as np
import pytest

from tests.report.pages import noisy, numbers, report


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"metrics": ["mape"]}, ["MAPE", "MAE", "MSE", "RMSE", "R²"]),
        ({"metrics": ["R2_Score", " RMSE"]}, ["R²", "RMSE", "MAE", "MSE"]),
        (
            {"metrics": ["bias", "ALL"], "gates": ["wape<1"]},
            ["bias", "MAE", "MSE", "RMSE", "WAPE", "R²"],
        ),
        ({"gates": ["mape<=0.03"]}, ["MAE", "MSE", "RMSE", "R²", "MAPE"]),
    ],
)
def test_the_cards_hold_the_first_metric_the_gated_ones_and_the_basic_ones(asked, expected):
    assert list(report(y_true=[1, 2, 4], y_pred=[1, 3, 4], **asked).cards) == expected


def test_a_plain_report_has_scores_then_plots_then_worst_rows(boston):
    page = report(**boston)
    assert list(page.sections) == ["summary", "plots", "calibration", "worst-rows", "data"]
    titles = [title.text for title in page["plots"].all("h4")]
    assert titles == [
        "Predicted against true",
        "Residuals against predictions",
        "Error distribution",
    ]
    fit, residuals, _ = page["plots"].all("svg")
    assert len(fit.all("use")) == len(residuals.all("use")) == len(boston["y_true"])


@pytest.mark.parametrize(
    ("y_true", "y_pred", "words"),
    [
        ([1, 2, 3], [3, 2, 1], "R² is -3: the model does worse than always predicting the mean"),
        ([1, 2, 3], [2.1, 2.1, 2.1], "slightly worse than"),
        ([1, 2, 3], [2, 2, 2], "R² is 0: the model does no better than"),
        ([1, 2, 3], [1.99, 2, 2.01], "hardly better than"),
        ([1, 2, 3], [1.5, 2, 2.5], "accounts for 75% of the variance"),
        ([0, 100], [0.4, 100.2], "R² is 0.99996: the model accounts for 99.996%"),
        ([1, 2, 3], [1, 2, 3], "R² is 1: the errors are zero"),
    ],
)
def test_r2_is_put_in_words(y_true, y_pred, words):
    assert words in report(y_true=y_true, y_pred=y_pred)["summary"].text


def test_worst_rows_keep_their_index_when_rows_are_dropped():
    page = report(
        y_true=[None, 1, 2, 3, 4, 5],
        y_pred=[0, 90, 2, 0, 5, 9],
        sample_weight=[1, 0, 1, 2, 1, 0.5],
        missing="drop",
    )
    rows = [(row["Index"], row["Error"], row["Weight"]) for row in page["worst-rows"].rows]
    assert rows == [("5", "+4", "0.5"), ("3", "-3", "2"), ("4", "+1", "1")]
    assert "from 0" in page["worst-rows"].text
    assert "Rows dropped 2," in page["data"].text
    assert "% of the weight" in page["plots"].text


@pytest.mark.parametrize(
    ("metrics", "order"),
    [
        (["mae"], ["wild", "low", "flat", "high"]),
        (["within@1"], ["wild", "flat", "low", "high"]),
        (["bias"], ["low", "flat", "high", "wild"]),
        (["r2"], ["wild", "low", "high", "flat"]),
        (["coverage", "bias"], ["low", "flat", "high", "wild"]),
    ],
)
def test_groups_are_ranked_worst_first_by_the_first_metric_with_a_direction(metrics, order):
    page = report(
        y_true=[0, 10, 0, 10, 0, 10, 5, 5],
        y_pred=[9, 1, -1, 5, 1, 11, 6, 8],
        y_lower=[0] * 8,
        y_upper=[9] * 8,
        groups=["wild", "wild", "low", "low", "high", "high", "flat", "flat"],
        metrics=metrics,
    )
    assert page["groups"].column("Group") == order
    assert "R² in 1 group of group ( flat )" in page["undefined"].text


def test_a_failed_gate_is_seen_first_and_its_value_is_not_its_threshold():
    page = report(y_true=[0, 10], y_pred=[5.00001, 15.00001], gates=["mse<100", "mae<=5", "mape<1"])
    assert page.headline == ("The model fails the gate 'mae<=5', with MAE 5.00001.", "bad")
    assert page.cards["MAE"] == "5.00001"
    near_miss, unobserved, passed = page["gates"].rows
    assert (near_miss["Outcome"], near_miss["Observed"]) == ("fail", "5.00001")
    assert (unobserved["Outcome"], unobserved["Observed"]) == ("undecided", "undefined")
    assert "MAPE: y_true is zero" in page["undefined"].text
    assert passed["Outcome"] == "pass"


def test_a_group_that_fails_a_gate_is_marked():
    page = report(
        y_true=[1, 2, 3, 4],
        y_pred=[1, 2, 3, 7],
        groups=list("aabb"),
        gates=["mae<1"],
        gate_groups=True,
    )
    assert page["groups"].column("Group") == ["b gate failed", "a"]
    assert "in 1 group of 'group' ('b')" in page.headline[0]


def test_a_group_is_marked_only_for_the_model_that_failed_in_it():
    models = {"old": [1, 2, 3, 9], "new": [9, 2, 3, 4]}
    page = report(
        y_true=[1, 2, 3, 4],
        models=models,
        baseline="old",
        groups=list("aabb"),
        gates=["mae<2"],
        gate_groups=True,
    )
    assert page["groups"].column("Group") == ["a gate failed", "b"]


def test_each_output_has_its_own_scores_plots_and_bounds():
    y_true = np.array([[1, 100], [2, 200], [3, 300.0]])
    page = report(
        y_true=y_true,
        y_pred=y_true + np.array([0.1, 90]),
        y_lower=y_true - 1,
        y_upper=y_true + 2,
        output_names=["small", "large"],
        output_weights=[3, 1],
    )
    assert [(row["Output"], *numbers(row["MAE"])) for row in page["outputs"].rows] == [
        ("large", 90),
        ("small", 0.1),
    ]
    assert [heading.text for heading in page["plots"].all("h3")] == ["Output large", "Output small"]
    assert page["coverage"].text.count("Prediction bounds") == 2
    assert page["worst-rows"].rows[0]["Bounds"] == "99 to 102"
    assert "averaged over 2 outputs" in page["summary"].text
    assert "By the weights 3, 1" in page["data"].text


def test_a_comparison_opens_with_its_verdicts_and_ranks_the_groups_that_got_worse():
    y_true, y_pred = noisy(200).values()
    groups = np.repeat(["hurt", "rest", "rest", "rest"], 50)
    errors = y_pred - y_true
    models = {
        "good": y_true + errors / 2,
        "old": y_pred,
        "bad": y_true + errors * np.where(groups == "hurt", 9, 1.5),
    }
    page = report(y_true=y_true, models=models, baseline="old", margin=0.02, groups=groups.tolist())

    assert page.headline[0].startswith("Switch to 'good': its MAE is 50% lower")
    assert page["summary"].column("Model") == [
        "good",
        "old baseline",
        "bad",
        "always the median no model",
    ]
    assert page["comparison"].column("Verdict") == ["worse"] * 4 + ["better"] * 4
    first = page["groups"].rows[0]
    assert (first["Group"], first["Model"]) == ("hurt", "bad")
    assert (first["Verdict"], first["Within margin"]) == ("worse", "no")
    panels = [each for each in page["worst-rows"].all("div") if each.classes == ["panel"]]
    largest = [numbers(panel.rows[0]["Error"])[0] for panel in panels]
    expected = [max(models[name] - y_true, key=abs) for name in ("old", "good", "bad")]
    assert largest == pytest.approx(expected, rel=1e-3)


def test_a_metric_with_no_verdict_is_neither_within_the_margin_nor_outside_it():
    y_true, y_pred = noisy(200).values()
    data = {
        "y_true": y_true,
        "models": {"old": y_pred, "new": (y_true + y_pred) / 2},
        "baseline": "old",
    }
    page = report(**data, metrics=["mae", "max_error"], margin=0.02)
    assert page["comparison"].column("Within margin") == ["yes", "–"]
    few = report(y_true=[1, 2], models={"a": [1, 3], "b": [2, 2]}, baseline="a", margin=0.02)
    assert "margin on" not in few["summary"].text


def test_a_comparison_of_too_few_rows_gives_no_verdict_and_says_why():
    page = report(y_true=[1, 2], models={"a": [1, 3], "b": [2, 2]}, baseline="a")
    assert "too little evidence for a verdict" in page.headline[0]
    assert "No interval for" in page["notes"].text


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ('"><script>alert(1)</script>', '"><script>alert(1)</script>'),
        (r"$\frac{$ {{ 7*7 }}", r"$\frac{$ {{ 7*7 }}"),
        ("北京市", "北京市"),
        ("a\x00\x1b\u202eb", r"a\x00\x1b\u202eb"),
        ("x" * 150 + "end", "…" + "x" * 17 + "end"),
    ],
)
def test_users_text_stays_text(label, shown):
    page = report(
        y_true=[[1, 5], [2, 5]],
        models={label: [[9, 2], [2, 3]], "other": [[1, 2], [2, 4]]},
        baseline="other",
        output_names=[label, "second"],
        groups={label: [label, "rest"]},
        gates=["mae<0.1"],
        gate_groups=True,
    )
    for name in (
        "summary",
        "comparison",
        "outputs",
        "plots",
        "calibration",
        "worst-rows",
        "groups",
        "gates",
        "undefined",
    ):
        assert shown in page[name].text
    assert not page.root.all("script")
    assert page.html.replace("\n", "").isprintable()


def test_the_page_needs_nothing_from_outside():
    page = report(**noisy((3000, 2)))
    attributes = [each for element in page.root.all() for each in element.attributes.items()]
    addresses = [value for name, value in attributes if name.endswith(("href", "src"))]
    assert any(address.startswith("data:image/png") for address in addresses)
    assert all(address.startswith(("#", "data:")) for address in addresses)
    assert page.html.count("url(") == page.html.count("url(#")
    ids = [value for name, value in attributes if name == "id"]
    assert len(ids) == len(set(ids))
