"""A learner's own copy of the course: making it, opening it, checking it and handing it in."""
