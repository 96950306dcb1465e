"""What all codes have in common."""

from enum import StrEnum
from typing import Self


class Code(StrEnum):
    """Each member is declared as its text in a reply, and its meaning for the docs."""

    _value_: str
    meaning: str

    def __new__(cls, text: str, meaning: str = "") -> Self:
        code = str.__new__(cls, text)
        code._value_ = text
        code.meaning = meaning
        return code
