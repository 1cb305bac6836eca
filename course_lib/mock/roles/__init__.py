"""The parts that the mock can play. `model.py` picks one by the format that a prompt asks for."""
