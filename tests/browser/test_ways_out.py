"""Each refusal on the upload page leads on to a report."""

import re

from playwright.sync_api import expect

from tests.browser.upload_page import choose, expect_mae, fill, pick, shown, submit, unfold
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


def test_gates_with_a_decimal_comma_or_a_percentage(page):
    choose(page, "scores.csv", "actual,forecast\n11,12\n22,24\n")
    unfold(page)
    for gates, place, text in (
        ("r2>0,rmse<=55,5", page.get_by_role("alert"), "Write 55.5"),
        ("mape<5%", shown(page, "#summary"), "fails"),
        ("mape<5", shown(page, "body"), "For 5%, write the percent sign"),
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
