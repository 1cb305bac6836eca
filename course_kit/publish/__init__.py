"""The course for others to read: a static site (`site`), and slide decks (`slides`)."""
