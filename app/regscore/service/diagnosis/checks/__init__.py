"""The checks, one for each fault. Each can be called on its own."""
