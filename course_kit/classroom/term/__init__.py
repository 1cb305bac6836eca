"""Adds up the assignments of a term, and gives the grades back to a platform."""
