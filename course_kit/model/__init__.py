"""A real model on the learner's own computer: fetched once, and served by llama.cpp."""
