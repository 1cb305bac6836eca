"""Runs cells: `runner` and `process` on the outside, `worker` and `execution` on the inside."""
