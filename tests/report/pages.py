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

    def all(self, *tags):
        """The descendants with one of the tags, or all of them."""
        inner = [child for child in self.children if isinstance(child, Element)]
        return [each for child in inner for each in (child, *child.all()) if not tags or each.tag in tags]

    @property
    def text(self):
        pieces = (child if isinstance(child, str) else child.text for child in self.children)
        text = re.sub(r"(?<![^\s(])' (.*?) '(?![^\s.,:)])", r"'\1'", " ".join(" ".join(pieces).split()))
        return text.replace(" .", ".").replace(" ,", ",").replace(" :", ":")

    @property
    def rows(self):
        """The tables' rows, each cell under its heading."""
        found = []
        for table in self.all("table"):
            head, *body = ([cell.text for cell in row.all("th", "td")] for row in table.all("tr"))
            found += [dict(zip(head[::-1], row[::-1], strict=False)) for row in body]  # a first cell may span rows
        return found

    def column(self, heading):
        return [row[heading] for row in self.rows]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.root = html, Element("", {})
        self._open = [self.root]
        self.feed(html)
        self.sections = {section.attributes["id"]: section for section in self.root.all("section")}

    def __getitem__(self, section):
        return self.sections[section]

    @property
    def headline(self):
        """Its sentence and its tone."""
        (banner,) = (each for each in self.root.all("p") if "banner" in each.attributes.get("class", ""))
        return banner.text, banner.attributes["class"].split()[1]

    @property
    def cards(self):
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
    return [float(word.replace(",", "")) for word in text.split() if word != "to"]


def noisy(shape, noise=1.0):
    random = np.random.default_rng(0)
    y_true = random.normal(50, 10, shape)
    return {"y_true": y_true, "y_pred": y_true + noise * random.normal(size=shape)}
