"""Chooses a reply's format by the Accept header (RFC 9110, section 12.5.1)."""

import re
from functools import lru_cache
from typing import NamedTuple

from starlette.datastructures import Headers

from regscore.render.formats import TEXT_FORMATS, TextFormat

_JSON_RANGES = ("application/json", "application/*", "*/*")  # the most specific first
_RANGE = re.compile(r'(?:[^,"]|"[^"]*")+')  # up to a comma that is not in quotes
_QUALITY = re.compile(r"[01]\.?[0-9]*|\.[0-9]+")


class _MediaRange(NamedTuple):
    name: str
    version: str | None
    quality: float  # 0 means "not this one"


def format_asked_for(headers: Headers) -> TextFormat | None:
    """The text format that the caller asks for, or None for JSON."""
    return _choose_format(",".join(headers.getlist("accept")))


@lru_cache(maxsize=16)
def _choose_format(accept: str) -> TextFormat | None:
    ranges = [_parse(text) for text in _RANGE.findall(accept)]
    # Many clients send a list of types that nobody chose, so JSON wins wherever it is accepted.
    if _accepts_json(ranges):
        return None
    for asked in sorted(ranges, key=lambda media_range: media_range.quality, reverse=True):
        for text_format in TEXT_FORMATS:
            if _accepts(asked, text_format):
                return text_format
    return None


def _accepts_json(ranges: list[_MediaRange]) -> bool:
    """Whether JSON is acceptable. The most specific range that covers it decides."""
    for name in _JSON_RANGES:
        qualities = [media_range.quality for media_range in ranges if media_range.name == name]
        if qualities:
            return max(qualities) > 0
    return False


def _accepts(asked: _MediaRange, text_format: TextFormat) -> bool:
    offered = _parse(text_format.media_type)
    is_same_version = offered.version is None or offered.version == asked.version
    return asked.quality > 0 and asked.name == offered.name and is_same_version


def _parse(media_range: str) -> _MediaRange:
    name, *pairs = media_range.lower().split(";")
    parameters = {}
    for pair in pairs:
        key, _, value = pair.partition("=")
        parameters[key.strip()] = value.strip(' \t"')

    quality = 1.0
    if _QUALITY.fullmatch(parameters.get("q", "")):
        quality = float(parameters["q"])
    return _MediaRange(name=name.strip(), version=parameters.get("version"), quality=quality)
