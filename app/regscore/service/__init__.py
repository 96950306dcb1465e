"""Options to core to reply: the one path that HTTP, the command line, the report and the Python API share."""
