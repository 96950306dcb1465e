"""Looks for small requests that cost far more than their size."""
