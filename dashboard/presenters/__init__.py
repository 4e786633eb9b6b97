"""Turns stored data and plans into what the pages show."""
