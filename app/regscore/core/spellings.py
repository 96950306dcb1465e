"""Patterns for numbers in text, which both `re` and polars read."""

# Stricter than float(), which also reads "nan", "1_0" and other scripts' digits.
NUMBER_PATTERN = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
# The trailing zeros of a decimal, so that 1.50 and 1.5 are one label.
# To trim them, replace a match with its two groups.
DECIMAL_PADDING = r"(?:\.0*|(\.\d*[1-9])0+)(E|$)"
