"""Runs code that nobody has read: `process.py` watches from outside, and `guard.py` from inside."""
