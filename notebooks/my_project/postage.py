def postage(cents: int) -> int:
    """Postage is 500 cents. It is free for an order of 8000 cents or more."""
    return 0 if cents >= 8000 else 500
