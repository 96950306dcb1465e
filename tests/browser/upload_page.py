"""What a user does on the upload page."""

from playwright.sync_api import expect

SIMPLE = "actual,forecast\n1,2\n3,7\n"


def choose(page, name, content):
    buffer = content if isinstance(content, bytes) else content.encode()
    file = {"name": name, "mimeType": "", "buffer": buffer}
    page.get_by_label("Choose a file").set_input_files(file)


def attach(page, label, text):
    file = {"name": "more.csv", "mimeType": "", "buffer": text.encode()}
    page.get_by_label(label, exact=True).set_input_files(file)


def pick(page, columns):
    for label, column in columns.items():
        page.get_by_label(label, exact=True).select_option(column)


def unfold(page, *sections):
    for section in ("More options", *sections):
        page.get_by_text(section, exact=True).click()


def fill(page, fields):
    for label, text in fields.items():
        page.get_by_label(label, exact=True).fill(text)


def submit(page):
    page.get_by_role("button", name="Make the report").click()


def shown(page, selector):
    return page.frame_locator("iframe").locator(selector)


def expect_mae(page, text):
    expect(shown(page, ".cards .value").first).to_have_text(text)
    expect(page.locator("iframe")).to_be_visible()
