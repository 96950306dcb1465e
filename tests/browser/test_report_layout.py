"""The report on a phone and on paper."""

import numpy as np
import pytest

from tests.browser.reports import PAPER, PHONE, font_sizes, right_edge, width_of
from tests.report.pages import noisy, render

NUMBERS_ON_TWO_LINES = r"""() => {
    const broken = [];
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        for (const number of texts.currentNode.data.matchAll(/\d[\d,.]{4,}\d/g)) {
            const range = document.createRange();
            range.setStart(texts.currentNode, number.index);
            range.setEnd(texts.currentNode, number.index + number[0].length);
            if (range.getClientRects().length > 1) broken.push(number[0]);
        }
    }
    return broken;
}"""
POINTS_IN_A_PIXEL = 0.75


@pytest.fixture(scope="module")
def pages():
    """The report of one model, and that of a comparison. Both have long numbers."""
    y_true, y_pred = (4.5e6 * values for values in noisy(900).values())
    shared = {
        "y_true": y_true,
        "groups": np.arange(900) % 30,
        "gates": ["r2>0.8"],
        "confidence": 0.95,
    }
    of_one = render(**shared, y_pred=y_pred, y_lower=y_pred - 7e6, y_upper=y_pred + 7e6)
    models = {"champion": y_pred, "boosted trees": y_pred + 1e5}
    return of_one, render(**shared, models=models, baseline="champion")


@pytest.mark.parametrize(("media", "width"), [PHONE, PAPER])
def test_numbers_stay_whole_and_the_deciding_columns_stay_in_view(show, pages, media, width):
    deciding_cells = (".cards .value, #groups td:nth-child(3)", "td .badge")
    for html, deciding in zip(pages, deciding_cells, strict=True):
        page = show(html, media, width)
        assert page.evaluate(NUMBERS_ON_TWO_LINES) == []
        assert right_edge(page.locator(deciding)) <= width
        assert width_of(page) <= width


def test_on_a_phone_the_worst_group_is_within_a_screen_and_a_bit(show, pages):
    assert show(pages[0], *PHONE).locator("#weak-spots li").bounding_box()["y"] < 850


def test_on_a_phone_a_long_label_takes_few_lines_and_its_score_stays_in_view(show):
    place = "warehouse of the regional distribution centre, second floor, cold storage unit"
    labels = [f"N {place}", f"S {place}"]
    page = show(render(**noisy(100), groups=labels * 50), *PHONE)
    assert page.locator("#groups tbody th bdi").first.bounding_box()["height"] < 5 * 20
    assert right_edge(page.locator("#groups td:nth-child(3)")) <= PHONE[1]


def test_printed_bounds_have_their_coverage_and_legible_axes(show, pages):
    page = show(pages[0], *PAPER)
    assert "%" in page.locator("#coverage td.n").nth(1).inner_text()
    pixels = font_sizes(page.locator("svg text"))
    assert min(pixels) * POINTS_IN_A_PIXEL >= 7
    kept = page.locator("h2, h3, .hint, thead").evaluate_all(
        "all => all.map(each => getComputedStyle(each).breakAfter)"
    )
    assert set(kept) == {"avoid"}
