"""A module for each file format, and its helpers. Every format yields the same batches."""
