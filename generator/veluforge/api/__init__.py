"""The C interface, described once. The public header, dispatch and Python's calls are derived from it."""
