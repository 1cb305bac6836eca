"""One notebook in, its marks out.

Its cells are matched (`matching`) with the teacher's (`edition`, `translations`) and put in order
(`cell_order`), a watched process runs them (`running/`), and the results become marks (`scoring`).
Every worker imports this file, so it imports nothing itself.
"""
