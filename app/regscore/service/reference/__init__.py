"""Sets a model against its reference: summaries of rows on which it was known to be sound."""
