"""Measurements, run by hand. docs/performance.md and docs/statistics.md give their figures."""
