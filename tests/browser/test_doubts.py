"""On the upload page, a doubt offers its ways out as buttons."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.upload_page import (
    PHONE,
    SIMPLE,
    choose,
    expect_alert,
    expect_mae,
    expect_no_sideways_scroll,
    fill,
    press,
    shown,
    submit,
    unfold,
)

AS_IT_STANDS = "Score it as it stands"
WITH_A_STAND_IN = "actual,forecast\n" + "20,21\n30,31\n" * 4 + "-9999,1\n"
SAMPLES = Path(__file__).parents[1] / "doubts/samples"


def test_on_a_phone_the_buttons_are_in_view_and_next_for_the_keyboard(page):
    page.set_viewport_size(PHONE)
    choose(page, "readings.csv", WITH_A_STAND_IN)
    submit(page)
    expect_alert(page, f"If it is meant as it stands, use “{AS_IT_STANDS}”")
    buttons = page.locator("#ways-out button")
    expect(buttons).to_have_text(["Drop rows with missing values", AS_IT_STANDS])
    expect(buttons.last).to_be_in_viewport(ratio=0.99)
    expect_no_sideways_scroll(page)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect_mae(page, "1")
    expect(buttons).to_have_count(0)


def test_a_doubt_that_comes_before_the_list_of_options_still_gets_its_buttons(page):
    held = []
    page.route("**/openapi.json", lambda route: held.append(route))
    with page.expect_request("**/openapi.json"):
        page.reload()
    choose(page, "readings.csv", WITH_A_STAND_IN)
    with page.expect_response("**/report?*") as refusal:
        submit(page)
    refusal.value.finished()
    held[0].continue_()
    press(page, AS_IT_STANDS)
    expect_mae(page, "1,112")


def test_doubts_are_allowed_one_after_the_other(page):
    choose(page, "readings.csv", WITH_A_STAND_IN)
    unfold(page)
    fill(page, {"Gates": "mape<5"})
    submit(page)
    for sign in ("limits a fraction", "-9999"):
        expect_alert(page, sign)
        press(page, AS_IT_STANDS)
    expect_mae(page, "1,112")
    expect(shown(page, "body")).to_contain_text("stand-in for a missing value")


def test_a_button_mends_the_doubted_gate_and_leaves_the_others(page):
    choose(page, "scores.csv", SIMPLE)
    unfold(page)
    fill(page, {"Gates": "mae<3, mape<5, rmse<9"})
    submit(page)
    press(page, "Gates: mape<5%")
    expect(shown(page, "#summary")).to_contain_text("fails")
    expect(page.get_by_label("Gates")).to_have_value("mae<3, mape<5%, rmse<9")


def test_buttons_set_a_menu_and_add_a_rule(page):
    choose(page, "thousands.csv", (SAMPLES / "thousands.csv").read_bytes())
    submit(page)
    press(page, "Decimal mark: Comma (1,5)")
    expect(page.locator("iframe")).to_be_visible()
    expect(page.get_by_label("Decimal mark")).to_have_value(",")

    rows = "".join(f"s{row},{row},{row + 1}\n" for row in range(1, 12))
    choose(page, "shops.csv", f"shop,actual,forecast\n{rows}Total,500,900\n")
    submit(page)
    press(page, "where: shop!=Total")
    expect_mae(page, "1")
