"""Chooses a reply's format by the Accept header (RFC 9110, section 12.5.1)."""

import re
from functools import lru_cache
from typing import NamedTuple

from regscore.render.formats import TEXT_FORMATS, TextFormat

_JSON_RANGES = ("application/json", "application/*", "*/*")  # the most specific that is given decides
_QUALITY = re.compile(r"[01]\.?[0-9]*|\.[0-9]+")


class _Range(NamedTuple):
    name: str
    version: str | None
    quality: float


@lru_cache(maxsize=16)
def format_asked_for(accept: bytes) -> TextFormat | None:
    """None for JSON. Many clients send a list of types that nobody chose, so JSON wins wherever it is admitted."""
    ranges = [_parse(each) for each in re.findall(r'(?:[^,"]|"[^"]*")+', accept.decode("latin-1"))]
    for name in _JSON_RANGES:
        if qualities := [each.quality for each in ranges if each.name == name]:
            if any(qualities):
                return None
            break
    for asked in sorted(ranges, key=lambda each: -each.quality):
        for text_format in TEXT_FORMATS:
            offered = _parse(text_format.media_type)
            if asked.quality and asked.name == offered.name and offered.version in (None, asked.version):
                return text_format
    return None


def _parse(media_range: str) -> _Range:
    name, *pairs = media_range.lower().split(";")
    parameters = {key.strip(): value.strip(' \t"') for key, _, value in (pair.partition("=") for pair in pairs)}
    quality = parameters.get("q", "")
    return _Range(name.strip(), parameters.get("version"), float(quality) if _QUALITY.fullmatch(quality) else 1)
