"""Stacks, the engine that runs them, and the clouds they run on."""
