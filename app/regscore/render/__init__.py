"""A result as JSON, as text for other programs, and through one view as tables and pages for people."""
