"""Whether a model is any good, and what to mend in it.

Each file of `checks/` looks for one fault. Its `find_…` function takes a model's `DiagnosedRows`,
and gives the fault's numbers or None. The fault's `note` method puts those numbers in words.
`findings.py` says which checks run, and in what order. `trials.py` tries a correction before a
check advises it.
"""
