"""Thread pools and time limits, so that code which hangs cannot hold up other work."""
