"""Swagger UI at /docs. Each step in it takes about a second, so a test takes several."""

from playwright.sync_api import expect

REPLY_TO_THE_EXAMPLE = '"mse": 0.375'
TABLE = {"name": "scores.csv", "mimeType": "text/csv", "buffer": b"actual,forecast\n1,2\n3,7\n"}


def open_docs(page):
    with page.expect_popup() as tab:
        page.get_by_role("link", name="API documentation").click()
    return tab.value


def try_out(docs, path):
    operation = docs.locator(".opblock", has=docs.locator(f'[data-path="{path}"]'))
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Try it out").click()
    return operation


def choose_media_type(operation, media_type):
    operation.get_by_label("Request content type").select_option(media_type)


def execute(operation):
    operation.get_by_role("button", name="Execute").click()
    return operation.locator(".live-responses-table")


def test_the_examples_run_and_a_report_is_saved_as_a_page(page):
    docs = open_docs(page)
    expect(execute(try_out(docs, "/columns"))).to_contain_text('"y_pred": "predicted"')
    with docs.expect_download() as download:
        execute(try_out(docs, "/report")).get_by_role("link", name="Download file").click()
    assert download.value.suggested_filename == "report.html"
    assert download.value.path().read_text().lower().startswith("<!doctype html>")


def test_evaluate_takes_its_json_example_before_and_after_a_table(page):
    operation = try_out(open_docs(page), "/evaluate")
    parameter = operation.get_by_placeholder("sample_weight")
    file_picker = operation.locator("input[type=file]").first
    expect(operation.locator("textarea")).to_be_visible()
    expect(parameter).to_be_hidden()
    expect(execute(operation)).to_contain_text(REPLY_TO_THE_EXAMPLE)

    choose_media_type(operation, "multipart/form-data")
    assert file_picker.bounding_box()["y"] < parameter.bounding_box()["y"]
    expect(execute(operation)).to_contain_text("The form has no file")
    file_picker.set_input_files(TABLE)
    expect(execute(operation)).to_contain_text('"mae": 2.5')

    parameter.fill("weight")  # JSON would be refused if this went with it
    operation.get_by_placeholder("resamples").fill("many")
    execute(operation)
    expect(operation.locator(".validation-errors")).to_contain_text("resamples")
    choose_media_type(operation, "application/json")
    expect(execute(operation)).to_contain_text(REPLY_TO_THE_EXAMPLE)


def test_behind_a_proxy_it_loads_and_calls_through_the_prefix(visit, proxied_base):
    operation = try_out(open_docs(visit(proxied_base)), "/columns")
    expect(execute(operation)).to_contain_text('"y_pred": "predicted"')
