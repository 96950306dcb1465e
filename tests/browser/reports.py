"""Reports for a browser to show, and measures of how they are laid out."""

PHONE = ("screen", 375)
DESK = ("screen", 1100)
PAPER = ("print", 718)  # A4, less margins of 1 cm

_FONT_SIZES_IN_PIXELS = """texts => texts.map(text => {
    const scale = text.ownerSVGElement.getScreenCTM().a;
    return parseFloat(getComputedStyle(text).fontSize) * scale;
})"""


def font_sizes(texts):
    """Of the texts in a plot, in pixels as they are shown."""
    return texts.evaluate_all(_FONT_SIZES_IN_PIXELS)


def boxes(locator):
    return locator.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")


def right_edge(locator):
    return max(box["right"] for box in boxes(locator))


def width_of(page):
    return page.evaluate("document.documentElement.scrollWidth")
