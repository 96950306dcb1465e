"""Keeps data out of a request's OpenTelemetry span, and finds its trace for the log."""

from opentelemetry import propagate, trace


def remove_query_from_span(path: str) -> None:
    """Takes the query out of the span's attributes: it names columns, and `where` holds values."""
    replacements = {
        "url.query": "REDACTED",
        # `opentelemetry-instrument` sets these two.
        "http.target": path,
        "http.url": path,
    }
    span = trace.get_current_span()
    attributes = getattr(span, "attributes", ())  # a span that is not recorded has none
    for name, replacement in replacements.items():
        if name in attributes:
            span.set_attribute(name, replacement)


def trace_id(traceparent: str | None) -> str | None:
    """The trace id of the request's span, or else of the caller's `traceparent` header."""
    context = trace.get_current_span().get_span_context()
    if not context.is_valid and traceparent is not None:
        caller_context = propagate.extract({"traceparent": traceparent})
        context = trace.get_current_span(caller_context).get_span_context()
    if not context.is_valid:
        return None
    return trace.format_trace_id(context.trace_id)
