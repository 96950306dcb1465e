"""Makes reports in this process, and reads them back as a person would."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

import numpy as np
import orjson

from regscore.pipeline import operations
from regscore.pipeline.documents import Document
from regscore.schemas.limits import NO_LIMITS

_VOID_TAGS = {"meta", "link"}


@dataclass
class Element:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)

    @property
    def classes(self):
        return self.attributes.get("class", "").split()

    def all(self, *tags):
        """The descendants with one of the tags, or all of them."""
        found = []
        for child in self.children:
            if isinstance(child, Element):
                found += [child, *child.all()]
        return [element for element in found if not tags or element.tag in tags]

    @property
    def text(self):
        """With one space between elements, but none inside quotes or before punctuation."""
        pieces = (child if isinstance(child, str) else child.text for child in self.children)
        text = " ".join(" ".join(pieces).split())
        text = re.sub(r"(?<![^\s(])' (.*?) '(?![^\s.,:)])", r"'\1'", text)
        return text.replace(" .", ".").replace(" ,", ",").replace(" :", ":")

    @property
    def rows(self):
        """The tables' rows, each cell under its heading."""
        found = []
        for table in self.all("table"):
            head, *body = ([cell.text for cell in row.all("th", "td")] for row in table.all("tr"))
            # From the right, since a first cell may span rows.
            found += [dict(zip(head[::-1], row[::-1], strict=False)) for row in body]
        return found

    def column(self, heading):
        return [row[heading] for row in self.rows]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html = html
        self.root = Element("", {})
        self._open = [self.root]
        self.feed(html)
        self.sections = {section.attributes["id"]: section for section in self.root.all("section")}

    def __getitem__(self, section):
        return self.sections[section]

    @property
    def headline(self):
        """Its sentence and its tone."""
        (banner,) = (each for each in self.root.all("p") if "banner" in each.classes)
        return banner.text, banner.classes[1]

    @property
    def cards(self):
        """The text of each card's score, by its metric."""
        cards = self["summary"].all("dl")[0].all("div")
        return {card.all("dt")[0].text.split()[0]: card.all("dd")[0].text for card in cards}

    def handle_starttag(self, tag, attrs):
        element = Element(tag, dict(attrs))
        self._open[-1].children.append(element)
        if tag not in _VOID_TAGS:
            self._open.append(element)

    def handle_endtag(self, tag):
        assert self._open.pop().tag == tag

    def handle_data(self, data):
        self._open[-1].children.append(data)


def render(**request):
    source = Document(orjson.dumps(request, option=orjson.OPT_SERIALIZE_NUMPY))
    return operations.REPORT.run(source, NO_LIMITS).page()


def report(**request):
    return Page(render(**request))


def numbers(text):
    """Those of a cell such as "1,200 1,100 to 1,300"."""
    return [float(word.replace(",", "")) for word in text.split() if word != "to"]


def noisy(shape, noise=1.0):
    random = np.random.default_rng(0)
    y_true = random.normal(50, 10, shape)
    return {"y_true": y_true, "y_pred": y_true + noise * random.normal(size=shape)}
