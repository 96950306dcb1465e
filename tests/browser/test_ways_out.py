"""Each refusal on the upload page leads on to a report."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.browser.upload_page import (
    SIMPLE,
    TRUTH,
    choose,
    expect_alert,
    expect_mae,
    fill,
    pick,
    press,
    shown,
    submit,
    unfold,
)
from tests.serving import forked_server


def test_a_file_mended_on_disk_and_chosen_again_keeps_the_choices(page, tmp_path):
    def save_and_choose(text):
        path.write_text(text)
        page.get_by_label("Choose a file").set_input_files(path)

    path = tmp_path / "sales.csv"
    save_and_choose("shop,sold,plan\na,1,2\na,3,n/a?\nb,5,set seed=1\nb,7,8\n")
    unfold(page)
    pick(page, {"True values": "sold", "Predictions": "plan", "Groups": "shop"})
    fill(page, {"Gates": "mae<1"})
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"'n/a\?'.*\b2 .*'set seed=1'"))
    save_and_choose("shop,sold,plan\na,1,2\na,3,5\nb,5,7\nb,7,8\n")
    expect_mae(page, "1.5")
    expect(shown(page, "#summary")).to_contain_text("fails")
    expect(shown(page, "#groups")).to_contain_text("shop")

    save_and_choose("sold,plan\n1,2\n")
    expect(page.get_by_role("alert")).to_contain_text("no longer has “shop”")
    expect(page.locator("iframe")).to_be_hidden()


@pytest.mark.parametrize("label", ["Choose a file", TRUTH])
def test_a_file_that_is_saved_after_it_was_chosen_is_asked_for_again(page, tmp_path, label):
    paths = {"Choose a file": tmp_path / "model.csv", TRUTH: tmp_path / "truth.csv"}
    texts = {"Choose a file": "id,forecast\na,2\nb,7\n", TRUTH: "id,actual\na,1\nb,3\n"}
    for each, path in paths.items():
        path.write_text(texts[each].replace("b,", "b,?") if each == label else texts[each])
        page.get_by_label(each, exact=True).set_input_files(path)
        expect(page.locator("main")).to_contain_text(path.name)
    submit(page)
    expect_alert(page, "row 3")

    paths[label].write_text(texts[label])
    os.utime(paths[label], (0, 1e9))  # A browser may compare whole seconds.
    submit(page)
    expect_alert(page, f"{paths[label].name} has changed since you chose it. Choose the file again")
    with page.expect_file_chooser() as chooser:
        press(page, "Choose the file again")
    chooser.value.set_files(paths[label])
    expect_mae(page, "2.5")


def test_a_service_that_does_not_answer_is_not_blamed_on_the_file(page):
    choose(page, "scores.csv", SIMPLE)
    page.route("**/report?*", lambda request: request.abort(), times=1)
    submit(page)
    expect_alert(page, "The service did not answer")
    submit(page)
    expect_mae(page, "2.5")


def test_a_refusal_names_its_control_and_shows_both_on_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 667})
    choose(page, "prices.csv", 'actual,forecast\n1,"2,500"\n3,"4,500"\n')
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text(
        "Use “Decimal mark: Comma (1,5)” if the comma"
    )
    expect(page.get_by_label("Decimal mark")).to_be_focused()
    for each in (page.get_by_role("alert"), page.get_by_label("Decimal mark")):
        expect(each).to_be_in_viewport(ratio=0.99)
    pick(page, {"Decimal mark": ","})
    submit(page)
    expect_mae(page, "1.5")


def test_gates_with_a_decimal_comma_a_percentage_or_a_name_from_the_report(page):
    choose(page, "scores.csv", "actual,forecast\n11,12\n22,24\n")
    unfold(page)
    for gates, place, text in (
        ("r2>0,rmse<=55,5", page.get_by_role("alert"), "Write 55.5"),
        ("mape<5%", shown(page, "#summary"), "fails"),
        ("mape<5", page.get_by_role("alert"), "For 5%, write the percent sign"),
        ("R²>0.9, MAE<2", shown(page, "#summary"), "passes"),
    ):
        fill(page, {"Gates": gates})
        submit(page)
        expect(place).to_contain_text(text)


def test_a_service_with_a_key_and_a_low_limit(visit):
    key = "a-key-for-this-test-only"
    with forked_server(api_key=key, max_resampling_work=3_000_000) as server:
        page = visit(server.url)
        expect(page.get_by_label("API key")).to_be_hidden()
        page.get_by_role("button", name="Try the Boston example").click()
        mistyped = key.replace("-", "\N{EN DASH}")
        for typed, alert in ((mistyped, "That API key was not accepted."), (key, "")):
            page.get_by_label("API key").fill(typed)
            page.keyboard.press("Enter")
            expect(page.get_by_role("alert")).to_have_text(alert)
        expect(page.locator("iframe")).to_be_visible()

        unfold(page)
        page.get_by_label("95% confidence intervals").check()
        submit(page)
        advice = re.compile(r"Use “resamples: (\d+)” or fewer")
        expect(page.get_by_role("alert")).to_contain_text(advice)
        page.keyboard.type(advice.search(page.get_by_role("alert").inner_text())[1])
        page.keyboard.press("Enter")
        expect(shown(page, "header")).to_contain_text("95% confidence intervals")
