"""Whether a model is any good, and what to mend in it. Each check is a function of an `Evidence`."""
