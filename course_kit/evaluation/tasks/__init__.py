"""The tasks of a comparison: where they come from, and how an answer is marked."""
