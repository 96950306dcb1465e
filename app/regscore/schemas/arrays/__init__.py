"""A request's numbers, labels, ids and times, validated straight into arrays.

Each reader stops at the first fault, and names its field and its row.
"""
