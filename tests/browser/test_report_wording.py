"""What the report says first, as a browser shows it."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.reports import PHONE, right_edge, width_of
from tests.browser.upload_page import (
    TRUTH,
    attach,
    choose,
    pick,
    shown,
    submit,
    unfold,
)
from tests.report.pages import noisy, render

N_ROWS = 900
REGIONS = np.array(["north", "south", "west"] * (N_ROWS // 3))
Y_TRUE = noisy(N_ROWS)["y_true"]
SIGNS = np.random.default_rng(1).choice([-1.0, 1.0], N_ROWS)
WOBBLE = np.random.default_rng(2).uniform(0.9, 1.1, N_ROWS)


def missing_by(north, south, west):
    """Predictions with about these errors in each region, and no bias."""
    return Y_TRUE + SIGNS * WOBBLE * np.tile([north, south, west], N_ROWS // 3)


def test_a_weak_segment_is_the_headline(show):
    y_pred = missing_by(north=3.7, south=1, west=1)
    request = {"y_true": Y_TRUE, "y_pred": y_pred, "features": {"region": REGIONS.tolist()}}
    page = show(render(**request, segments=3), *PHONE)
    expect(page.locator("#headline")).to_contain_text("3.7 times as bad where region is north")
    expect(page.locator("#headline")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#checked")).to_contain_text("No other fault was found")

    page = show(render(**request, segments=3, gates=["mae<5"]), *PHONE)
    expect(page.locator("#headline")).to_contain_text("passes the gate")
    expect(page.locator("#headline + .remark")).to_contain_text("where region is north")


@pytest.mark.parametrize("others", ["", ",weekday"])
def test_a_column_of_groups_is_searched_too(page, others):
    y_pred = missing_by(north=3.7, south=1, west=1)
    lines = [f"region,actual,forecast{others}"]
    for row in range(N_ROWS):
        weekday = f",{row % 7}" if others else ""
        lines.append(f"{REGIONS[row]},{Y_TRUE[row]},{y_pred[row]}{weekday}")
    choose(page, "shops.csv", "\n".join(lines))
    unfold(page)
    pick(page, {"Groups": "region"})
    page.get_by_label("Find where the model fails").check()
    submit(page)
    expect(shown(page, "#headline")).to_contain_text("where region is north")


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        ((1, 1, 3), "'new' loses to 'old' in west (300 rows): its MAE is 50% higher"),
        ((1, 1.5, 1), "in none that has a verdict. It gains least in south (300 rows)"),
        ((1, 1, 2), "'new' is not shown to lose to 'old' in any. It still may in west"),
    ],
)
def test_a_comparison_says_where_the_recommended_model_loses(show, errors, words):
    models = {"old": missing_by(2, 2, 2), "bad": missing_by(9, 9, 9), "new": missing_by(*errors)}
    groups = {"region": REGIONS.tolist()}
    html = render(y_true=Y_TRUE, models=models, baseline="old", groups=groups, metrics=["mae"])
    page = show(html, *PHONE)
    expect(page.locator("#headline")).to_contain_text("Switch to 'new'")
    expect(page.locator("#weak-spots li")).to_contain_text(words)
    standings = page.locator("#summary tbody tr td:nth-child(3)")
    expect(standings).to_have_text(["best", "behind", "behind", "–"])


def test_one_mistyped_label_is_not_the_worst_group(show):
    y_pred = missing_by(north=1, south=1, west=2)
    y_pred[2] += 9
    groups = ["north", "south", "Wset", *REGIONS[3:].tolist()]
    page = show(render(y_true=Y_TRUE, y_pred=y_pred, groups=groups), *PHONE)
    expect(page.locator("#weak-spots li")).to_contain_text("the worst is west (299 rows)")
    expect(page.locator("#weak-spots li")).to_contain_text("Too small to rank: Wset.")
    expect(page.locator("#groups tbody th").last).to_contain_text("Wset")


def test_a_canary_on_a_ramp_shows_the_scores_that_were_compared(show):
    """It has few rows in the easy first step, and most in the hard second."""
    is_hard = np.arange(N_ROWS) >= N_ROWS // 2
    is_canary = (np.arange(N_ROWS) % 10 == 0) != is_hard
    errors = np.where(is_hard, 6, 2) * np.where(is_canary, 0.75, 1) * SIGNS
    html = render(
        y_true=Y_TRUE,
        y_pred=Y_TRUE + errors,
        variant=np.where(is_canary, "canary", "champion").tolist(),
        baseline="champion",
        strata=is_hard.astype(int),
        metrics=["mae"],
    )
    page = show(html, *PHONE)
    expect(page.locator("#headline")).to_contain_text("25% lower")
    headings = page.locator("#summary thead th")
    expect(headings).to_contain_text(["Model", "MAE, as compared", "MAE, as served"])
    compared = page.locator("#summary td:nth-child(2) .value")
    served = page.locator("#summary td:nth-child(3) .value")
    assert [*map(float, compared.all_inner_texts())] == [3, 4]
    assert [*map(float, served.all_inner_texts())] == [4.2, 2.4]
    assert right_edge(compared) <= PHONE[1]
    expect(page.locator("#comparison tbody tr").first).to_contain_text("as compared")


def test_the_headline_has_every_failed_gate_and_a_percentage_stays_one(show):
    gates = ["mae<1", "mape<10%", "bias<99", "rmse<2"]
    y_true = np.array([100.0, 200.0] * 10)
    y_pred = y_true * 1.1005
    for request in (
        {"y_pred": y_pred},
        {"models": {"old": y_true + 0.1, "new": y_pred}, "baseline": "old"},
    ):
        page = show(render(y_true=y_true, gates=gates, **request), *PHONE)
        for failure in ("'mae<1', with MAE 15", "'mape<10%', with MAPE 10.05%", "'rmse<2'"):
            expect(page.locator("#headline")).to_contain_text(failure)
        expect(page.locator("#headline")).not_to_contain_text("bias")
        expect(page.locator("#gates")).to_contain_text("10.05%")
        expect(page.locator("main")).not_to_contain_text("0.1005")


def test_long_names_that_differ_at_the_end_differ_in_the_headline(show):
    stem = "gradient_boosting_with_early_stopping_and_target_encoding_of_the_regions_"
    models = {f"{stem}v1": missing_by(1, 1, 1), f"{stem}v2": missing_by(2, 2, 2)}
    page = show(render(y_true=Y_TRUE, models=models, baseline=f"{stem}v1"), *PHONE)
    kept, rejected = page.locator("#headline bdi").all_inner_texts()
    assert kept.endswith("v1")
    assert rejected.endswith("v2")
    assert width_of(page) <= PHONE[1]


def test_a_report_names_its_files(page):
    page.set_viewport_size({"width": PHONE[1], "height": 700})
    choose(page, "<b>May.csv", "id,forecast\na,2\nb,7\n")
    unfold(page)
    truth = "sales_of_" + "all_the_shops_" * 3 + ".csv"
    attach(page, TRUTH, "id,actual\na,1\nb,3\n", truth)
    submit(page)
    expect(shown(page, "#files span")).to_have_text(["<b>May.csv", f"truth: {truth}"])
    assert page.frames[1].title() == "Regression report: <b>May.csv - regscore"
    assert shown(page, "html").evaluate("root => root.scrollWidth <= root.clientWidth")
