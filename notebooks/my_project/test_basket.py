from basket import total


def test_a_small_basket() -> None:
    got = total({"mug": 2})
    assert got == 2900, f"basket.total of 2 mugs should be 2900, not {got}"


def test_a_large_basket() -> None:
    got = total({"kettle": 2})
    assert got == 8000, f"basket.total of 2 kettles should be 8000, not {got}"
