from postage import postage
from prices import price


def total(basket: dict[str, int]) -> int:
    """The price of the goods and the postage, in cents."""
    goods = sum(price(item, count) for item, count in basket.items())
    return goods - postage(goods)
