"""The report on data that is very large, very small or degenerate."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regscore.core.rounding import written, written_apart
from regscore.render.html.axis import Axis
from tests.report.pages import Page, noisy, numbers, render, report

FINITE = st.floats(allow_nan=False, allow_infinity=False)
RAMP = np.arange(1.0, 41)


def within_size(**request):
    html = render(**request)
    assert len(html.encode()) < 500_000
    return Page(html)


def bulky(count):
    """Distinct labels, of the character that grows most when escaped."""
    return ['"' * 190 + str(number) for number in range(count)]


def test_a_million_rows_in_ten_thousand_groups():
    data = noisy(1_000_000)
    data["y_pred"][123_456] += 500
    page = within_size(**data, groups=np.arange(1_000_000) % 10_000)
    assert len(page["plots"].all("image")) == 2
    assert page["worst-rows"].rows[0]["Index"] == "123456"
    assert page["groups"].rows[0]["Group"] == "3456"
    assert "Left out: 9,980 more groups" in page["groups"].text


def test_a_thousand_outputs():
    data = noisy((400, 1000))
    data["y_pred"][:, 777] += 30
    page = within_size(
        **data, y_lower=data["y_pred"] - 1, y_upper=data["y_pred"] + 1, output_names=bulky(1000)
    )
    assert page["outputs"].rows[0]["Output"].endswith('"777')
    assert "Left out: 980 more outputs" in page["outputs"].text
    assert "Left out: 994 more outputs" in page["plots"].text


def test_a_hundred_models_in_long_named_groups():
    names = bulky(100)
    models = {name: noisy(400, noise=1 + number)["y_pred"] for number, name in enumerate(names)}
    page = within_size(
        y_true=noisy(400)["y_true"],
        models=models,
        baseline=names[50],
        groups={by: bulky(2) * 200 for by in bulky(10)},
        gates=["mae<1"],
        gate_groups=True,
        margin=0.1,
        resamples=1,
    )
    *shown, _no_model = (name.split('"')[-1] for name in page["summary"].column("Model"))
    assert (shown[0], shown[-1]) == ("0", "50 baseline")
    assert "Left out: 94 more models" in page["plots"].text


def test_a_hundred_label_lists_with_every_metric():
    groups = {by: bulky(30) * 2 for by in bulky(100)}
    page = within_size(
        **noisy(60), groups=groups, metrics=["all"], gates=["r2>1"], gate_groups=True
    )
    assert "Left out: 90 more label lists" in page["groups"].text
    assert "Of those, 2,961 did not pass" in page["gates"].text


@pytest.mark.parametrize(
    ("y_true", "y_pred", "section", "words"),
    [
        ([3], [4], "worst-rows", "0 3 4 +1"),
        ([0, 0], [0, 0], "undefined", "R²"),
        ([7] * 2000, [7] * 2000, "plots", "up to 2,000"),
        (RAMP, RAMP, "worst-rows", "every prediction equals"),
        (RAMP, np.append(RAMP[:-1] + RAMP[:-1] % 3, 1e15), "plots", "marked at its edge: 1 row"),
        (RAMP + 1e9, RAMP + 1e9 + 0.25, "plots", "True − 1e9"),
        (RAMP + 1e9, RAMP + 1e9 + 0.25, "worst-rows", "1,000,000,001 1,000,000,001.25 +0.25"),
        ([1.7e308, -1.7e308], [-1.7e308, 1.7e308], "worst-rows", "-3.4e308"),
        ([1.7e308, -1.7e308], [-1.7e308, 1.7e308], "plots", "Error, in units of 1e307"),
        (RAMP * 1e-300, RAMP * 2e-300, "plots", "True, in units of 1e-300"),
        ([5e-324, 0], [0, 5e-324], "worst-rows", "+5e-324"),
    ],
)
def test_degenerate_data_is_shown_as_it_is(y_true, y_pred, section, words):
    groups = [index % 2 for index in range(len(y_true))]
    page = report(
        y_true=y_true,
        y_pred=y_pred,
        y_lower=y_true,
        y_upper=y_true,
        groups=groups,
        metrics=["bias"],
    )
    assert words in page[section].text
    assert not {"nan", "inf", "None"} & set(page.root.text.replace("-", " ").split())


@given(st.lists(FINITE, min_size=1, max_size=20))
def test_an_axis_keeps_any_values_in_order_on_a_finite_scale(values):
    values = np.sort(values)
    axis = Axis.showing([values])
    (start, end) = axis.limits
    positions = axis.positions(values)
    assert -1e7 < start < end < 1e7
    assert (np.diff(positions) >= 0).all()
    assert not axis.on_edge(positions)[len(values) // 2]


@given(FINITE, st.integers(-3, 3))
def test_rounding_never_reaches_or_crosses_a_landmark(value, steps):
    landmark = value * (1 + steps * 2**-52)
    (shown,) = numbers(*written_apart([value], [landmark]))
    assert (shown < landmark, shown > landmark) == (value < landmark, value > landmark)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-0.0, "0"),
        (0.5, "0.5"),
        (100.0, "100"),
        (3.10004, "3.100"),
        (123456.7, "123,457"),
        (-1.23456e-9, "-1.235e-9"),
    ],
)
def test_numbers_are_short(value, text):
    assert written(value) == text


def test_threads_give_the_same_bytes_as_one_call_after_another():
    requests = [noisy(50), noisy(3000)] * 2
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(lambda data: render(**data), requests))
    assert together == [render(**data) for data in requests]


def test_a_plot_holds_nothing_of_the_plots_before_it():
    plain = {"y_true": RAMP, "y_pred": RAMP + 1, "y_lower": RAMP, "y_upper": RAMP + 2, "time": RAMP}
    at_first = render(**plain)
    skewed = np.exp(np.linspace(0, 20, 2000))
    hours = np.datetime64("2026-01-01T00:00") + np.arange(2000) * 60
    unlike = render(y_true=skewed, y_pred=2 * skewed, time=hours.astype(str).tolist())
    assert "on a log scale" in unlike
    assert render(**plain) == at_first


def test_lists_get_shorter_when_the_page_would_not_fit():
    data = noisy((330, 6))
    groups = {by: bulky(30) * 11 for by in bulky(10)}
    page = within_size(
        **data,
        y_lower=data["y_pred"],
        y_upper=data["y_pred"],
        groups=groups,
        gates=["r2>1"],
        gate_groups=True,
    )
    assert "Left out: 20 more groups" in page["groups"].text
