"""Workbooks on the upload page."""

from playwright.sync_api import expect

from tests.browser.upload_page import (
    TRUTH,
    attach,
    choose,
    expect_alert,
    expect_choices,
    expect_mae,
    pick,
    press,
    shown,
    submit,
    unfold,
    workbook_of,
)


def test_a_workbook_opens_at_its_table_below_a_title_and_has_a_menu_of_sheets(page):
    top = [["Sales plan"], ["shop", 2025, "plan"]]
    sheets = {"Cover": [], "May": [*top, ["a", 1, 2]], "June": [*top, ["a", 1, 8]]}
    choose(page, "months.xlsx", workbook_of(sheets))
    hint = "“Cover” seems to have no table to score; “May” has one."
    expect(page.get_by_text(hint)).to_be_visible()
    expect_choices(page, "Sheet", ["Cover", "May", "June"])
    expect_choices(page, "True values", ["Choose a column", "shop", "2025", "plan"])
    pick(page, {"True values": "2025", "Predictions": "plan", "Sheet": "June"})
    submit(page)
    expect_mae(page, "7")


def test_ids_and_predictions_after_a_sheet_of_notes(page):
    sheets = {"Notes": [["Read me"], ["Made in May"]], "Scores": [["id", "score"], ["a", 2]]}
    choose(page, "model.xlsx", workbook_of(sheets))
    expect(page.get_by_label("Sheet")).to_have_value("Scores")
    pick(page, {"Sheet": "Notes"})
    expect(page.get_by_role("status")).to_contain_text("Choose another “Sheet”")
    pick(page, {"Sheet": "Scores", "Predictions": "score"})
    unfold(page)
    attach(page, TRUTH, "id,actual\na,5\n")
    submit(page)
    expect_mae(page, "3")


def test_the_choices_outlast_a_look_at_another_sheet(page):
    sheets = {
        "Sales": [["shop", "sold", "plan"], ["a", 1, 2], ["b", 3, 7]],
        "Costs": [["item", "paid", "budget"], ["rent", 1, 2]],
    }
    choose(page, "plan.xlsx", workbook_of(sheets))
    unfold(page)
    pick(page, {"True values": "sold", "Predictions": "plan", "Groups": "shop"})
    pick(page, {"Sheet": "Costs", "True values": "paid"})
    pick(page, {"Sheet": "Sales"})
    submit(page)
    expect_mae(page, "2.5")
    expect(shown(page, "#groups")).to_contain_text("shop")


def test_two_sheets_that_look_alike_are_a_button_each(page):
    header = ["actual", "forecast"]
    choose(page, "runs.xlsx", workbook_of({"Train": [header, [1, 2]], "Test": [header, [1, 9]]}))
    submit(page)
    expect_alert(page, "Choose with “Sheet: Train” or “Sheet: Test”")
    expect(page.get_by_role("button", name="Sheet: Test")).to_be_visible()
    press(page, "Sheet: Train")
    expect_mae(page, "1")
