"""A whole class. `grading` is the command, and calls the rest.

Files (`uploads`) are sorted by student (`students`, `roster`) and by attempt (`attempts`). The
teacher adds marks (`manual_marks`), and sums them (`term`, `lms`).
"""
