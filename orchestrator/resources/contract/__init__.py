"""The parts of the contract between the engine and a type. Start at `resources/base.py`."""
