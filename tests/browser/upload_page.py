"""What a user does on the upload page."""

import io

import xlsxwriter
from playwright.sync_api import expect

SIMPLE = "actual,forecast\n1,2\n3,7\n"
PHONE = {"width": 375, "height": 667}
TRUTH = "Truth in a second file"

_TRANSFER_OF_FILES = """texts => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(texts)) transfer.items.add(new File([text], name));
    return transfer;
}"""


def workbook_of(sheets):
    """`sheets` has the rows of each, by its name."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return content.getvalue()


def choose(page, name, content):
    attach(page, "Choose a file", content, name)


def attach(page, label, content, name="more.csv"):
    buffer = content if isinstance(content, bytes) else content.encode()
    file = {"name": name, "mimeType": "", "buffer": buffer}
    page.get_by_label(label, exact=True).set_input_files(file)


def drop(place, texts):
    """`texts` has the content of each file, by its name."""
    transfer = place.page.evaluate_handle(_TRANSFER_OF_FILES, texts)
    place.dispatch_event("drop", {"dataTransfer": transfer})


def pick(page, columns):
    for label, column in columns.items():
        page.get_by_label(label, exact=True).select_option(column)


def unfold(page, *sections):
    for section in ("More options", *sections):
        page.get_by_text(section, exact=True).click()


def fill(page, fields):
    for label, text in fields.items():
        page.get_by_label(label, exact=True).fill(text)


def press(page, button):
    page.get_by_role("button", name=button).click()


def submit(page):
    press(page, "Make the report")


def shown(page, selector):
    return page.frame_locator("iframe").locator(selector)


def expect_alert(page, text):
    expect(page.get_by_role("alert")).to_contain_text(text)


def expect_choices(page, label, choices):
    expect(page.get_by_label(label, exact=True).locator("option")).to_have_text(choices)


def expect_mae(page, text):
    expect(shown(page, ".cards .value").first).to_have_text(text)
    expect(page.locator("iframe")).to_be_visible()


def expect_no_sideways_scroll(page):
    assert page.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")
