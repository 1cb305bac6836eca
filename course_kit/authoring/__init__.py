"""For authors: everything that `agent-course build` generates."""
