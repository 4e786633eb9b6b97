"""The event loop that runs a stack's coroutines, on a clock and a pool that are passed in."""
