"""Finds the dependence that the rows show, so that the intervals can allow for it unasked.

`losses` makes the series to look at, `neighbours` tests them, `sorting` tells when their order
means nothing, and `repeats` finds rows that come several times. `search` puts these together.
"""
