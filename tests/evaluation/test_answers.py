import pytest

from course_kit.evaluation.answers import makes_24, matches, run_tests


@pytest.mark.parametrize(
    ("reply", "gold", "right"),
    [
        ("76", "76", True),
        ("Answer: 1,363 books", "1363", True),
        ("So the answer is $127.00.", "127", True),
        ("It could be 12 or 13.\n**Answer:** 14\nI checked it 2 times.", "14", True),
        ("Answer:\n\n14", "14", True),
        (r"The total is \boxed{14}", "14", True),
        ("Answer: 3 * 4 = 12", "12", True),
        ("一共有１２个，还剩7个。", "7", True),
        ("分别是100，200", "200", True),
        ("答案是：18元", "18", True),
        ("It falls to −4.", "-4", True),
        ("Answer: 1/2", "0.5", True),
        ("Answer: 1.5/3", "0.5", True),
        ("Answer: 0.5", "1.5/3", True),
        ("It is 7.5/2.5 = 3 hours.", "3", True),
        ("Answer: 25%", "25", True),
        ("Answer: 12 (3 * 4)", "12", True),
        ("42 = 36 + 6", "42", True),
        ("Answer: **12**", "12", True),
        ("- 3 pears\n- 12 in all", "12", True),
        ("1978 - 37", "37", False),
        ("1978 - 37", "1941", False),
        ("It could be 37. No, it is 1978-37.", "37", False),
        ("Answer: (10 - 4) × 3", "3", False),
        ("Answer: $5 + $7", "7", False),
        (r"Answer: 600 \div 25", "25", False),
        ("Answer: 600 / 25", "25", False),
        ("It takes 3-4 days.", "4", False),
        ("It is 4.", "-4", False),
        ("It is 176.", "76", False),
        ("It is 76.5.", "76", False),
        ("First 76, and so in the end 80.", "76", False),
        ("I do not know.", "0", False),
        ("She was born in wendle bay.", "Wendle Bay", True),
        ("她出生于白鹭湾。", "白鹭湾", True),
        ("Answer: Paris", "PARIS.", True),
        ("It is Korrigan.", "Korr", False),
        ("Perhaps Ostrel, or not.\nAnswer: Pellam", "Ostrel", False),
        ("Answer: C", "C++", False),
        ("Answer: (B)", "B", True),
        ("I think that a good choice is B.", "A", False),
        ("Answer: I", "I", True),
        ("Answer: anything", "?", False),
    ],
)
def test_what_counts_as_right(reply, gold, right):
    assert matches(reply, gold) is right


def test_a_number_that_only_repeats_the_question_is_passed_over():
    question = "Otto is 9. How old will his aunt be when he is 15?"
    assert matches("She will be 42 when Otto is 15.", "42", question)
    assert not matches("She will be 42 when Otto is 15.", "15", question)
    assert matches("She will be 15.", "15", question)


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("(10 - 4) * (13 - 9) = 24", True),
        ("Answer: **(10 − 4) × (13 − 9)**", True),
        (r"\( (10 - 4) \times (13 - 9) \)", True),
        ("24 = (13 - 9) * (10 - 4)", True),
        ("24", False),
        ("4 + 9 + 10 + 13 = 24", False),
        ("(10 - 4) * (13 - 9). No, wait: 4 + 9 + 10 + 13", False),
        ("(10 - 4) * 4 * 1 = 24", False),
    ],
)
def test_24_is_worked_out_and_never_taken_on_trust(reply, right):
    assert makes_24(reply, (4, 9, 10, 13)) is right


def test_code_may_be_the_whole_function_or_its_body():
    opening = 'import math\ndef half(n):\n    """Round down."""\n'
    for reply in ["```python\ndef half(n):\n    return math.floor(n / 2)\n```", "return n // 2"]:
        assert run_tests(reply, "assert half(7) == 3", opening) == (True, "")
    assert run_tests("return n", "assert half(7) == 3", opening) == (False, "AssertionError")


@pytest.mark.parametrize("leave", ["raise SystemExit", "import os; os._exit(0)"])
def test_code_that_leaves_before_the_tests_has_not_passed(leave):
    assert not run_tests(f"def f():\n    pass\n{leave}", "assert f() == 1")[0]
