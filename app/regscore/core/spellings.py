"""Patterns for numbers in text, which both `re` and polars read."""

# Stricter than float(), which also reads "nan", "1_0" and other scripts' digits.
NUMBER_PATTERN = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
# A decimal's scale is no part of a label. The two groups are what stays of a match.
DECIMAL_PADDING = r"(?:\.0*|(\.\d*[1-9])0+)(E|$)"
