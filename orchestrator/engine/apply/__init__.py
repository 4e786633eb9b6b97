"""Carries out commands against the cloud. Start reading at `runner`, then `handlers`."""
