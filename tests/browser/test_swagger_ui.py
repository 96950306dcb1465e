from playwright.sync_api import expect


def open_docs(page):
    with page.expect_popup() as tab:
        page.get_by_role("link", name="API documentation").click()
    return tab.value


def try_out(page, path):
    operation = page.locator(".opblock", has=page.locator(f'[data-path="{path}"]'))
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Try it out").click()
    return operation


def execute(operation):
    operation.get_by_role("button", name="Execute").click()
    return operation.locator(".live-responses-table")


def test_the_examples_run_and_a_report_is_saved_as_a_page(page):
    page = open_docs(page)
    expect(execute(try_out(page, "/columns"))).to_contain_text('"y_pred": "predicted"')
    with page.expect_download() as download:
        execute(try_out(page, "/report")).get_by_role("link", name="Download file").click()
    assert download.value.suggested_filename == "report.html"
    assert download.value.path().read_text().lower().startswith("<!doctype html>")


def test_the_example_runs_before_and_after_a_table_goes_through_the_file_picker(visit, base):
    operation = try_out(open_docs(visit(base)), "/evaluate")
    expect(execute(operation)).to_contain_text('"mse": 0.375')
    operation.get_by_label("Request content type").select_option("multipart/form-data")
    table = {"name": "scores.csv", "mimeType": "text/csv", "buffer": b"actual,forecast\n1,2\n3,7\n"}
    operation.locator("input[type=file]").first.set_input_files(table)
    expect(execute(operation)).to_contain_text('"mae": 2.5')
    operation.get_by_label("Request content type").select_option("application/json")
    expect(execute(operation)).to_contain_text('"mse": 0.375')


def test_evaluate_opens_on_its_json_body_and_shows_the_parameters_for_a_table_alone(page):
    operation = try_out(open_docs(page), "/evaluate")
    expect(operation.locator("textarea")).to_be_visible()
    column = operation.get_by_placeholder("sample_weight")
    expect(column).to_be_hidden()

    operation.get_by_label("Request content type").select_option("multipart/form-data")
    column.fill("weight")
    assert operation.locator("input[type=file]").first.bounding_box()["y"] < column.bounding_box()["y"]
    expect(execute(operation)).to_contain_text("The form has no file")

    operation.get_by_label("Request content type").select_option("application/json")
    expect(execute(operation)).to_contain_text('"mse": 0.375')
