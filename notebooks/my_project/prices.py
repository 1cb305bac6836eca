CENTS = {"kettle": 4000, "lamp": 6500, "mug": 1200}


def price(item: str, count: int) -> int:
    """What so many of one item cost, in cents."""
    return CENTS[item] * count
