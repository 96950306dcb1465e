import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.upload_page import (
    SIMPLE,
    attach,
    choose,
    drop,
    expect_mae,
    fill,
    pick,
    shown,
    submit,
    unfold,
)


def sales_row(number):
    region = "北京" if number % 2 else "<i>上海"
    return f"{region},{number},{number + 4 + number % 3},{number + 1},{1 + number % 2}\n"


SALES = "地区,销量,old,new,w\n" + "".join(map(sales_row, range(60)))


def test_the_boston_example_by_keyboard_and_its_download(visit, base, client, boston):
    page = visit(base)
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    mae = client.post("/evaluate", json=boston).json()["metrics"]["mae"]
    expect_mae(page, f"{mae:.3f}")
    expect(shown(page, "figure svg")).to_have_count(4)
    expect(page.get_by_role("region", name="The result")).to_be_focused()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    assert download.value.suggested_filename == "boston-report.html"
    assert download.value.path().read_text() == page.locator("iframe").get_attribute("srcdoc")
    assert "allow-scripts" not in page.locator("iframe").get_attribute("sandbox")


def test_columns_come_from_the_file_and_every_choice_reaches_the_report(page):
    choose(page, "sales.csv", SALES + "北京,,1,1,1\n")
    unfold(page)
    expect(page.get_by_label("Groups", exact=True).locator("option")).to_have_text(
        ["None", "地区", "销量", "old", "new", "w"]
    )
    columns = {
        "True values": "销量",
        "Predictions": "old",
        "Model to compare": "new",
        "Groups": "地区",
        "Weights": "w",
    }
    pick(page, columns)
    page.get_by_label("Gates").fill("mae<=2, r2>0.5")
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text(
        "Use “Drop rows with missing values” to leave such rows out"
    )
    expect(page.get_by_label("Drop rows with missing values")).to_be_focused()
    page.keyboard.press("Space")
    submit(page)
    expect(shown(page, "#summary")).to_contain_text("Switch to 'new'")
    expect(shown(page, "#groups")).to_contain_text("<i>上海")
    expect(shown(page, "header")).to_contain_text("weighted")
    expect(page.get_by_role("alert")).to_be_empty()


def test_a_newcomer_sees_three_controls_and_every_parameter_is_one_step_further(page, client):
    choose(page, "scores.csv", SIMPLE)
    expect(page.get_by_label("variant", exact=True)).to_be_attached()
    expect(page.locator("#choices :is(input, select, button):visible")).to_have_count(3)
    offered = page.locator("#choices [name]").evaluate_all(
        "controls => controls.map(each => each.name)"
    )
    declared = client.get("/openapi.json").json()["paths"]["/report"]["post"]["parameters"]
    assert {each["name"] for each in declared} | {"truth"} <= set(offered)


def test_the_truth_in_a_second_file_joins_on_a_key_of_two_columns(page):
    choose(page, "predictions.csv", "shop,day,forecast\na,1,2\na,2,7\nb,1,5\n")
    unfold(page)
    attach(page, "Truth in a second file", "store,day,actual\na,2,3\na,1,1\n")
    expect(page.get_by_label("True values")).to_have_value("actual")
    pick(page, {"Row id": "shop", "Another id": "day"})
    pick(page, {"Row id in the truth": "store", "Another id in the truth": "day"})
    submit(page)
    expect_mae(page, "2.5")
    expect(shown(page, "header")).to_contain_text("2 matched by id (66.7% of the predictions)")


def test_a_canary_in_a_json_log_by_typed_paths(page):
    log = [
        {"actual": row, "model": name, "reply": {"price": row + miss + row % 2}}
        for row in range(40)
        for name, miss in (("champion", 3.5), ("canary", 0.5))
    ]
    choose(page, "log.json", json.dumps(log))
    unfold(page, "Canaries and comparisons")
    page.get_by_label("Type the columns").check()
    fill(
        page,
        {
            "True values": "actual",
            "Predictions": "reply.price",
            "variant": "model",
            "baseline": "champion",
        },
    )
    pick(page, {"sequential": "true"})
    submit(page)
    expect(shown(page, "#summary")).to_contain_text("Promote 'canary'")
    expect(shown(page, "header")).to_contain_text("sequential")


def test_a_changed_choice_takes_the_old_report_away(page):
    choose(page, "sales.csv", SALES)
    pick(page, {"True values": "销量", "Predictions": "new"})
    submit(page)
    expect_mae(page, "1")
    unfold(page)
    page.get_by_label("95% confidence intervals").check()
    expect(page.locator("iframe")).to_be_hidden()
    submit(page)
    expect(shown(page, "header")).to_contain_text("95% confidence intervals")


def test_an_error_is_text_and_table_options_mend_it(page):
    choose(page, "prices.csv", "1,5;2,5\n3,5;7,5\n".encode("utf-16-le"))
    expect(page.get_by_role("alert")).to_contain_text("Set “Encoding” to")
    page.get_by_label("Encoding").fill("utf-16-le")
    page.get_by_label("Separator").fill(";")
    page.get_by_label("The table has no header row").check()
    pick(page, {"Decimal mark": ",", "True values": "1", "Predictions": "2"})
    submit(page)
    expect_mae(page, "2.5")

    choose(page, "next.csv", "actual,forecast\n1,2\n2,<b>3</b>\n3,4\n")
    expect(page.get_by_label("Decimal mark")).to_have_value("")
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("<b>3</b>")
    expect(page.locator("iframe")).to_be_hidden()


def test_one_tick_finds_a_weak_segment_and_the_metrics_are_listed(page, client):
    rows = []
    for actual in range(600):
        region, error = ("north", 9) if actual % 5 == 0 else ("south", 1)
        rows.append(f"{region},{actual},{actual + error + actual % 3}")
    choose(page, "shops.csv", "\n".join(["region,actual,forecast", *rows]))
    unfold(page, "List the metrics")
    n_metrics = len(client.get("/catalog").json()["metrics"])
    expect(page.get_by_role("listitem")).to_have_count(n_metrics)
    page.get_by_label("Find where the model fails").check()
    submit(page)
    expect(shown(page, "body")).to_contain_text("region is north")


def test_a_dropped_json_request_needs_no_choices(page):
    request = json.dumps({"y_true": [1, 2], "y_pred": [4, 5]})
    drop(page.locator("#drop-zone"), {"request.JSON": request})
    expect_mae(page, "3")
    expect(page.get_by_label("True values")).to_be_hidden()


@pytest.mark.parametrize("route", ["columns", "report"])
def test_a_newer_file_aborts_the_request_for_an_older_one(page, route):
    page.route(f"**/{route}?*", lambda held: None, times=1)
    with page.expect_request(f"**/{route}?*") as stalled:
        choose(page, "old.csv", "actual,forecast\n1,101\n")
        submit(page)
    with page.expect_event("requestfailed", lambda request: request == stalled.value):
        choose(page, "new.csv", SIMPLE)
    submit(page)
    expect_mae(page, "2.5")
    expect(page.get_by_role("alert")).to_be_empty()


def test_on_a_phone_nothing_is_wider_than_the_screen_and_the_frame_fits_the_report(page):
    page.set_viewport_size({"width": 360, "height": 700})
    groups = {"g" * 200: ["长" * 99, "x" * 99] * 1000}
    request = {
        "y_true": list(range(2000)),
        "y_pred": [9] * 2000,
        "groups": groups,
        "gates": ["r2>0"],
    }
    choose(page, "request.json", json.dumps(request))
    expect(shown(page, "svg image")).to_have_count(2)
    page.wait_for_function(
        "() => frames[0].document.documentElement.scrollHeight <= frames[0].innerHeight"
    )
    for root in (page.locator("html"), shown(page, "html")):
        assert root.evaluate("root => root.scrollWidth <= root.clientWidth")


def test_a_history_adds_mase_until_it_is_removed(page):
    choose(page, "forecast.csv", "shop,day,actual,forecast\na,4,8,9\na,5,10,13\n")
    unfold(page)
    pick(page, {"Time": "day", "Series": "shop"})
    attach(page, "History", "shop,day,actual\na,1,0\na,2,4\na,3,8\n")
    submit(page)
    expect(shown(page, ".cards > div").first).to_contain_text(re.compile(r"MASE.*0\.5"))
    page.get_by_role("button", name="Remove the history").click()
    submit(page)
    expect_mae(page, "2")
    expect(page.get_by_role("button", name="Remove the history")).to_be_hidden()


def test_the_choices_outlast_a_new_name_and_a_visit_to_the_docs(page):
    choose(page, "sales.csv", "order,sold,plan\n1,1,2\n2,3,oops\n")
    unfold(page)
    attach(page, "Truth in a second file", "order,region\n1,a\n2,b\n")
    pick(
        page, {"True values": "sold", "Predictions": "plan", "Row id": "order", "Groups": "region"}
    )
    page.get_by_label("Drop rows with missing values").check()
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("oops")
    choose(page, "sales (2).csv", "order,sold,plan\n1,1,2\n2,3,7\n")
    expect_mae(page, "2.5")
    with page.expect_popup() as docs:
        page.get_by_role("link", name="API documentation").click()
    docs.value.wait_for_url("**/docs")
    docs.value.close()
    expect_mae(page, "2.5")
    expect(shown(page, "#groups")).to_contain_text("region")
    expect(page.get_by_label("Drop rows with missing values")).to_be_checked()
    choose(page, "other.csv", SIMPLE)
    expect(page.get_by_label("Drop rows with missing values")).not_to_be_checked()


def test_an_error_goes_once_its_cause_is_changed(page):
    choose(page, "scores.csv", SIMPLE + "5,\n")
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("missing")
    page.get_by_label("Drop rows with missing values").check()
    expect(page.get_by_role("alert")).to_be_empty()


def test_sums_by_shop_and_week(page):
    rows = [
        f"{shop},2026-03-{day:02},10,{11 + (-1) ** day * 5}"
        for shop in "ab"
        for day in (2, 3, 9, 10)
    ]
    choose(page, "sales.csv", "\n".join(["shop,day,actual,forecast", *rows]))
    unfold(page)
    pick(page, {"Add up by": "shop", "Add up each": "Week"})
    submit(page)
    expect(page.get_by_label("Time", exact=True)).to_be_focused()
    pick(page, {"Time": "day"})
    submit(page)
    expect_mae(page, "2")


def test_bounds_need_no_predictions(page):
    choose(page, "bounds.csv", "actual,low,high\n1,0,2\n5,0,2\n")
    unfold(page, "Forecasts and bounds")
    fill(page, {"y_lower": "low", "y_upper": "high", "More metrics": "coverage"})
    submit(page)
    expect(shown(page, ".cards")).to_contain_text(re.compile(r"0\.5|50%"))
