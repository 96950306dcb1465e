"""Typed values as labels: how one is spelled, and how a caller's Python columns become labels."""
