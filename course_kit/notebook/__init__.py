"""Notebooks as files: their cells and labels, their blank handouts, and their translations."""
