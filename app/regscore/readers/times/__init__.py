"""Times as people write them, as seconds since 1970. Text that has two readings is refused."""
