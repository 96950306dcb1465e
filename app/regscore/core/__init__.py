"""The arithmetic, in numpy and the standard library. It knows nothing of HTTP or of files."""
