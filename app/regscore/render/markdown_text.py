"""Users' text within Markdown.

It goes in code spans. Backslashes would not do: GitHub finds mentions, issue numbers, addresses and emoji in the text
that is left once the Markdown is parsed, and passes over code alone.
"""

import re

from regscore.core.messages import escaped
from regscore.render.wording import label_in_words

_LONGEST_MESSAGE = 400
# A quoted name, or any other word, with the punctuation around it.
_WORD = re.compile(r"(?P<start>\(?)(?:'(?P<name>[^']+)'|(?P<word>\S+?))(?P<end>[.,:;)]{0,2})(?!\S)")
# Seven hexadecimal digits could link to a commit.
_PLAIN = re.compile(r"(?![0-9a-fA-F]{7})(?:[A-Za-z]+(?:'s)?|[0-9][0-9,.]*%?|=)")


def label(text: str) -> str:
    """For a cell of a table, where a pipe ends the cell even inside code."""
    return _code(label_in_words(text)).replace("|", "\\|")


def sentence(message: str) -> str:
    """A message holds users' text among its own. Every word that is not plainly harmless becomes code."""

    def guarded(match: re.Match[str]) -> str:
        is_plain = match["word"] and _PLAIN.fullmatch(match["word"])
        return match[0] if is_plain else match["start"] + _code(match["name"] or match["word"]) + match["end"]

    text = escaped(message[: _LONGEST_MESSAGE + 1]).strip()
    return _WORD.sub(guarded, text[:_LONGEST_MESSAGE]) + (" …" if len(text) > _LONGEST_MESSAGE else "")


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    # A renderer takes one space off each end, unless there is nothing but spaces.
    padding = " " if text.strip() and text.strip("` ") != text else ""
    return f"{fence}{padding}{text or ' '}{padding}{fence}"
