"""The report's plots on a desk, on a phone and on paper."""

from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.reports import DESK, PAPER, PHONE, boxes, font_sizes, right_edge, width_of
from tests.report.pages import noisy, render

# A browser breaks columns by the rules that it breaks pages by, and a script can see columns.
AS_PAGES = (
    "main {{ height: {height}px; max-width: none; column-width: {width}px; column-fill: auto; }}"
)


def days(count):
    return [str(day) for day in np.datetime64("2026-01-01") + np.arange(count)]


def test_skewed_prices_keep_their_log_scale_beside_a_few_negative_predictions(show):
    random = np.random.default_rng(0)
    prices = np.exp(random.normal(7, 1.3, 600))
    y_pred = prices * np.exp(random.normal(0, 0.2, 600))
    y_pred[np.argsort(prices)[:9]] = -np.arange(1, 10) * 40.0
    fit = show(render(y_true=prices, y_pred=y_pred), *PHONE).locator("#plots figure").first
    expect(fit).to_contain_text("Predicted, on a log scale")
    expect(fit).to_contain_text("no place for 9 predictions of zero or less")
    expect(fit).to_contain_text("marked at its edge: 9 rows")
    middle_half = np.percentile([dot["x"] for dot in boxes(fit.locator("use"))], [25, 75])
    assert np.ptp(middle_half) > fit.bounding_box()["width"] / 8


@pytest.mark.parametrize("n_series", [1, 3])
def test_bounds_with_no_predictions_are_drawn_over_time(show, n_series):
    y_true = noisy(150 * n_series)["y_true"]
    series = np.repeat([f"shop {number}" for number in range(n_series)], 150)
    centre = y_true + np.where(series == "shop 2", 9, 1)
    html = render(
        y_true=y_true,
        y_lower=centre - 5,
        y_upper=centre + 5,
        time=days(150) * n_series,
        series=series.tolist(),
        metrics=["coverage"],
    )
    figures = show(html, *PHONE).locator("#over-time figure")
    expect(figures.first).to_contain_text(f"Truth and forecast: shop {n_series - 1}")
    expect(figures.first).to_contain_text("The band runs between the bounds")
    expect(figures.first.locator("svg")).to_be_visible()
    expect(figures.filter(has_text="Error over time")).to_have_count(0)


def test_on_paper_a_title_stays_with_its_chart(show):
    series = np.repeat(["a", "b", "c"], 150).tolist()
    page = show(render(**noisy(450), time=days(150) * 3, series=series), *PAPER)
    for height in range(900, 1100, 25):
        page.add_style_tag(content=AS_PAGES.format(height=height, width=PAPER[1]))
        titles = boxes(page.locator("figure h4"))
        charts = boxes(page.locator("figure svg"))
        assert len({title["x"] // PAPER[1] for title in titles}) > 2
        for title, chart in zip(titles, charts, strict=True):
            assert 0 <= chart["top"] - title["bottom"] < 20


@pytest.mark.parametrize("screen", [PHONE, DESK])
@pytest.mark.parametrize("slicing", [{}, {"by": ["time:day"]}], ids=["unasked", "by day"])
def test_a_monitors_chart_over_time_is_legible(show, client, screen, slicing):
    earlier = {name: values.tolist() for name, values in noisy(600).items()}
    reference = client.post("/summarize", json={**earlier, "confidence": 0.95}).json()
    window = noisy(900)
    window["y_pred"][600:] += 4
    times = np.repeat(days(30), 30).tolist()
    page = show(render(**window, time=times, reference=[reference], **slicing), *screen)

    chart = page.locator("#periods svg:visible")
    expect(chart).to_have_count(1)
    assert min(font_sizes(chart.locator("text"))) >= 11
    dates = boxes(chart.locator("text", has_text="2026-"))
    assert len(dates) >= 2
    assert all(date["right"] < following["left"] for date, following in pairwise(dates))
    assert right_edge(chart.locator("text")) <= screen[1]
    assert width_of(page) <= screen[1]
