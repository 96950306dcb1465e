"""Bytes to checked requests."""
