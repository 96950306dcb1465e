"""From a request's options and columns to its result. `evaluate.py` has the steps."""
