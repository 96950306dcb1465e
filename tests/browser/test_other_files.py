"""The truth, a history, a reference and other models, as further files on the upload page."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.upload_page import (
    PHONE,
    TRUTH,
    attach,
    choose,
    drop,
    expect_alert,
    expect_choices,
    expect_mae,
    expect_no_sideways_scroll,
    fill,
    pick,
    press,
    shown,
    submit,
    unfold,
    workbook_of,
)

PREDICTIONS = "id,forecast\nZoë,2\nRené,7\n"
TRUTHS = "id,actual\nRené,3\nZoë,1\n"
NOTES = [["Exported from the warehouse"], ["Version", 3], ["Ask Ana before you share it"]]
FORECASTS = "shop,day,sold,plan\na,4,8,9\na,5,10,13\nb,4,8,9\nb,5,10,13\n"
PAST_SALES = "a,1,0\na,2,4\na,3,8\nb,1,0\nb,2,4\nb,3,8\n"


def rows_of(text):
    return [line.split(",") for line in text.splitlines()]


def expect_mase_of_a_half(page):
    expect(shown(page, ".cards > div").first).to_contain_text(re.compile(r"MASE.*0\.5"))


@pytest.mark.parametrize(
    ("name", "predictions"),
    [
        ("model.csv", PREDICTIONS),
        ("model.xlsx", workbook_of({"About": NOTES, "Output": rows_of(PREDICTIONS)})),
    ],
    ids=["beside CSV", "beside a workbook"],
)
def test_a_truth_is_read_at_the_sheet_with_its_table(page, name, predictions):
    choose(page, name, predictions)
    unfold(page)
    truths = [["id", "sold"], ["René", 3], ["Zoë", 1]]
    attach(page, TRUTH, workbook_of({"Notes": NOTES, "Sales": truths}), "truth.xlsx")
    expect(page.get_by_text("truth.xlsx is read at “Sales”.")).to_be_visible()
    pick(page, {"True values": "sold"})
    submit(page)
    expect_mae(page, "2.5")


def test_the_sheet_menu_chooses_among_the_sheets_of_a_truth(page):
    choose(page, "model.csv", PREDICTIONS)
    unfold(page)
    revised = [["id", "actual"], ["René", 7], ["Zoë", 1]]
    attach(page, TRUTH, workbook_of({"First": rows_of(TRUTHS), "Revised": revised}), "truth.xlsx")
    pick(page, {"Sheet": "Revised"})
    submit(page)
    expect_mae(page, "0.5")


@pytest.mark.parametrize(
    ("name", "predictions"),
    [("model.csv", PREDICTIONS), ("model.xlsx", workbook_of({"Output": rows_of(PREDICTIONS)}))],
    ids=["beside UTF-8", "beside a workbook"],
)
def test_a_truth_in_another_encoding_says_so_and_the_option_spares_the_main_file(
    page, name, predictions
):
    choose(page, name, predictions)
    unfold(page)
    attach(page, TRUTH, TRUTHS.encode("cp1252"), "truth.csv")
    expect_alert(page, "In the truth, truth.csv: The file is not utf-8 text. Set “Encoding”")
    expect(page.get_by_label("Encoding")).to_be_focused()
    fill(page, {"Encoding": "cp1252"})
    submit(page)
    expect_mae(page, "2.5")
    expect(shown(page, "header")).to_contain_text("2 matched by id (100%")


def test_a_truth_that_is_no_table_says_so_until_it_is_replaced(page):
    choose(page, "model.csv", PREDICTIONS)
    unfold(page)
    attach(page, TRUTH, b"%PDF-1.7", "sales.pdf")
    expect_alert(page, "In the truth, sales.pdf: The name 'sales.pdf' does not tell a format")
    expect(page.get_by_label(TRUTH)).to_be_focused()
    attach(page, TRUTH, TRUTHS)
    submit(page)
    expect_mae(page, "2.5")


def test_each_file_has_a_menu_for_its_own_id(page):
    choose(page, "model.csv", PREDICTIONS.replace("id", "Order No"))
    unfold(page)
    expect(page.get_by_label("Row id in the truth")).to_be_hidden()
    attach(page, TRUTH, TRUTHS.replace("id", "order_id"))
    expect_choices(page, "Row id in the truth", ["The same name", "order_id", "actual"])
    expect_choices(page, "Row id", ["None", "Order No", "forecast"])
    submit(page)
    expect(page.get_by_label("Row id", exact=True)).to_be_focused()
    pick(page, {"Row id": "Order No"})
    submit(page)
    expect_alert(page, "Name the truth's own column of ids with “Row id in the truth”")
    expect(page.get_by_label("Row id in the truth")).to_be_focused()
    pick(page, {"Row id in the truth": "order_id"})
    submit(page)
    expect_mae(page, "2.5")


def test_a_history_with_its_own_column_names_is_told_which_to_take(page):
    choose(page, "forecast.csv", FORECASTS)
    unfold(page)
    pick(page, {"True values": "sold", "Predictions": "plan", "Time": "day", "Series": "shop"})
    attach(page, "History", "store,t,units\n" + PAST_SALES)
    submit(page)
    expect_alert(page, "'sold' for the true values, 'shop' for the series, 'day' for the times")
    expect(page.get_by_label("History", exact=True)).to_be_focused()
    attach(page, "History", "shop,day,sold\n" + PAST_SALES)
    expect_mase_of_a_half(page)


def test_a_history_may_have_usual_names_and_lie_on_a_second_sheet(page):
    choose(page, "forecast.csv", FORECASTS)
    unfold(page)
    pick(page, {"True values": "sold", "Predictions": "plan", "Time": "day", "Series": "shop"})
    past = rows_of("shop,time,actual\n" + PAST_SALES)
    attach(page, "History", workbook_of({"Notes": NOTES, "Past": past}), "past.xlsx")
    submit(page)
    expect_mase_of_a_half(page)


def test_a_file_that_is_dropped_on_a_field_goes_to_that_field(page):
    choose(page, "model.csv", PREDICTIONS)
    unfold(page)
    drop(page.get_by_text(TRUTH), {"sales.csv": TRUTHS})
    expect(page.get_by_role("button", name="Remove the truth: sales.csv")).to_be_visible()
    expect(page.locator("#file-name")).to_have_text("model.csv")
    submit(page)
    expect_mae(page, "2.5")


def test_of_two_dropped_files_the_second_is_asked_about_on_a_phone(page):
    page.set_viewport_size(PHONE)
    name = "sales_" + "of_the_northern_warehouse_" * 3 + ".csv"
    drop(page.locator("#drop-zone"), {"model.csv": PREDICTIONS, name: TRUTHS})
    question = page.get_by_role("group", name=name)
    expect(question).to_contain_text("is not used yet")
    expect(question).to_be_in_viewport(ratio=0.99)
    expect_no_sideways_scroll(page)
    question.get_by_role("button", name="the truth").click()
    expect(question).to_be_hidden()
    submit(page)
    expect_mae(page, "2.5")
    expect_no_sideways_scroll(page)


def test_a_file_for_each_model(page):
    def file_of(column, miss):
        rows = [f"{row},{row + miss + row % 3}" for row in range(60)]
        return "\n".join([f"actual,{column}", *rows])

    choose(page, "old.csv", file_of("forecast", 5))
    unfold(page)
    others = {"new.csv": file_of("prediction", 0), "bad.csv": file_of("bad", 9)}
    drop(page.get_by_text("Files of other models"), others)
    submit(page)
    expect(shown(page, "#summary")).to_contain_text("Switch to 'new'")
    press(page, "Remove another model: new.csv")
    submit(page)
    expect(shown(page, "#summary")).to_contain_text("Keep 'old'")


def served(*, miss, is_labelled=True):
    """The rows of 200 orders, whose predictions are `miss` too high."""
    random = np.random.default_rng(miss)
    sold = random.normal(50, 5, 200).round(2)
    plan = (sold + miss + random.normal(size=200)).round(2)
    if not is_labelled:
        return [["order", "plan"], *enumerate(plan)]
    return [["order", "sold", "plan"], *zip(range(200), sold, plan, strict=True)]


def as_csv(rows):
    return "\n".join(",".join(map(str, row)) for row in rows)


def test_a_workbook_serves_as_the_reference_of_a_labelled_window(page):
    choose(page, "this week.csv", as_csv(served(miss=9)))
    unfold(page)
    earlier = workbook_of({"Notes": NOTES, "Validation": served(miss=0)})
    attach(page, "Reference", earlier, "validation.xlsx")
    expect(page.get_by_label("Sheet")).to_have_value("Validation")
    pick(page, {"True values": "sold", "Predictions": "plan"})
    submit(page)
    expect(shown(page, "#headline")).to_have_class("banner bad")
    expect(shown(page, "#changes")).to_contain_text("worse")


@pytest.mark.parametrize("truth", ["sold", "actual"])
def test_a_table_serves_as_the_reference_of_a_window_with_no_labels(page, truth):
    choose(page, "today.csv", as_csv(served(miss=9, is_labelled=False)))
    unfold(page)
    attach(page, "Reference", as_csv(served(miss=0)).replace("sold", truth))
    pick(page, {"True values": truth, "Predictions": "plan"})
    submit(page)
    expect(shown(page, "#headline")).to_have_class("banner caution")
    expect(shown(page, "#predictions .badge")).to_have_text("yes")


def test_a_stored_summary_serves_as_the_reference(page, client):
    earlier = {"file": ("earlier.csv", as_csv(served(miss=0)))}
    summary = client.post("/summarize?y_true=sold&y_pred=plan&confidence=0.95", files=earlier)
    choose(page, "today.csv", as_csv(served(miss=9, is_labelled=False)))
    unfold(page)
    attach(page, "Reference", summary.content, "reference.json")
    pick(page, {"Predictions": "plan"})
    submit(page)
    expect(shown(page, "#predictions .badge")).to_have_text("yes")
