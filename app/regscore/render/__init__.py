"""A reply as text for other programs: CSV, Markdown and Prometheus gauges. The reply is all that they read."""
