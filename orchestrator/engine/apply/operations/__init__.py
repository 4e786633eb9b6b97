"""What a running command has: its state, its deadlines, its guard and its calls to the cloud."""
