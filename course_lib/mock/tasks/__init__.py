"""The tasks that the mock knows, and how it works through one."""
