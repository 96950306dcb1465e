"""Patterns for the ways in which people and programs write a number.

The patterns that are not compiled are run by polars, and some by `re` too, so they keep to the
syntax that both have.
"""

import re


def _any_of(*patterns: str) -> str:
    return "(?:" + "|".join(patterns) + ")"


# Spaces of several widths, and the Swiss apostrophe. In a number they can only separate thousands.
THOUSANDS_SPACE = "[ \u00a0\u2009\u202f'\u2019]"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_LETTER = r"[^\W\d_]"

# As Python prints a number. Each alternative has one group, which is the number.
_PYTHON_TYPE = r"(?:\w+\.)*(?i:tensor|\w*array|decimal|u?int\d+|b?float\d+|(?:long)?double)"
_KEYWORD_ARGUMENTS = r"(?:,\s*\w+=(?:[^()]|\([\d,]*\))*)?"
PRINTED_NUMBER = _any_of(
    # [1.5]
    r"^\[+\s*([^\[\]\s,()]+)\s*\]+$",
    # np.float64(1.5) and tensor([1.5], device='cuda:0')
    rf"^\[*{_PYTHON_TYPE}\([\['\s]*([^\[\]\s,'()]+)[\]'\s]*{_KEYWORD_ARGUMENTS}\)\]*$",
    # <tf.Tensor: shape=(), numpy=1.5>
    r"^<tf\.Tensor: .*numpy=([^\s,()]+)>$",
)

_CURRENCY_SIGN = "[$¢-¥֏؋৳฿៛₠-\u20cf﷼\uff04￠￡￥￦]"
_CURRENCY = rf"[A-Z]{{0,3}}{_CURRENCY_SIGN}"  # $ and US$
_UNIT_BEFORE = _any_of(
    _CURRENCY,
    "%",
    r"(?:R[pMs]?|kr|USD|EUR|GBP|CHF)\.?",
    # Other letters need a space after them, or Q1 and PM2.5 would be amounts.
    rf"{_LETTER}{{2,3}}[./]?\s",
)
_UNIT_AFTER = _any_of(
    "[%‰]",
    rf"{_CURRENCY}(?:/\w+)?",  # € and €/MWh
    rf"(?:[°℃℉]|{_LETTER})(?:{_LETTER}|[²³/.]){{0,8}}[23]?",  # °C, km/h and m2
)
_DIGITS = rf"[.,]?[0-9]+(?:(?:[.,]|{THOUSANDS_SPACE})[0-9]+)*(?:[eE][-+]?[0-9]+)?"
# A number with a unit on either side. A sign or a bracket may stand outside the unit or inside.
AMOUNT = (
    r"^(?P<outer>[-+(]?)\s*"
    rf"(?P<before>{_UNIT_BEFORE})?\s*"
    r"(?P<inner>[-+(]?)\s*"
    rf"(?P<digits>{_DIGITS})\s*"
    r"(?P<closing>[-)]?)\s*"
    rf"(?P<after>{_UNIT_AFTER})?\s*"
    r"(?P<last>[-)]?)$"
)

_LOOSE_DIGITS = r"\d[\d.,\s']*"
LOOSE_NUMBER = re.compile(
    _any_of(
        rf"[\[(]*[-+\u2212]?[.,]?{_LOOSE_DIGITS}{_EXPONENT}[\])%]*",  # -1,234.5, (12) and 5%
        rf"{_PYTHON_TYPE}\([\['\s]*-?\d.*",  # np.float64(1.5)
        rf"[-(]?{_CURRENCY}[-(\s]*{_LOOSE_DIGITS}\)?",  # $12
        rf"[-(]?{_LOOSE_DIGITS}{_CURRENCY_SIGN}\)?",  # 12 €
        # With letters, only a fraction tells an amount from a name such as 2025 Q1.
        rf"[-(]?{_UNIT_BEFORE}\s*[\d.,]+[.,]\d\d+\)?",  # CHF 12.50
        rf"-?[\d.,]+[.,]\d+\s*{_UNIT_AFTER}",  # 12.5 kg
    )
)

FRACTION = re.compile(
    rf"\d*(?:(?P<group>[.,]|{THOUSANDS_SPACE})\d{{3}})*"  # the whole part, perhaps in thousands
    rf"(?P<mark>[.,])\d+{_EXPONENT}"
)
# 1,234 and 1.234, which are a whole number to some and a fraction to others.
ONE_GROUP = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
