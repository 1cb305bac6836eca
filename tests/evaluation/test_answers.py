import pytest

from course_kit.evaluation.tasks.answers import makes_24, matches, run_tests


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
        (r"\boxed{12}, no wait. Answer: 14", "14", True),
        (r"Answer: \boxed{7} rows of 9", "7", True),
        (r"$\boxed{1{,}200\text{ m}^2}$", "1200", True),
        (r"\boxed{\$2,\!500}", "2500", True),
        (r"\boxed{90^\circ}", "90", True),
        (r"\boxed{2\frac{1}{2}}", "21/2", False),
        (r"\boxed{\tfrac12}", "0.5", True),
        ("The area is 36 cm².", "36", True),
        ("面积是20米²", "20", True),
        ("Answer: 64. I checked it 2 times.", "64", True),
        ("Answer: 64\nThe answer is correct for all 3 cases.", "64", True),
        ("答案：12\n这个答案是可靠的。", "12", True),
        ("### Final Answer\n64\n\nThat took 3 steps.", "64", True),
        ("Nine sevens.\n#### 63", "63", True),
        ("#### Step 1\n9 rows.\n#### Step 2\nThat makes 63.", "63", True),
        ("Answer: 12 or 13", "13", False),
        ("It is 12, not 13.", "12", True),
        ("It is not 13.", "13", False),
        ("Answer: 30 (after 2 days)", "30", True),
        ("气温是零下5度", "-5", True),
        ("气温是零下5度", "5", False),
        ("It is minus 5 degrees.", "-5", True),
        ("Answer: -$40", "-40", True),
        ("Answer: 5km", "5 km", True),
        ("Answer: 5.0 km", "5 km", True),
        ("Answer: 1,005 km", "5 km", False),
        ("Answer: 15 km", "5 km", False),
        ("Answer: 1/5 km", "5 km", False),
        ("Answer: −5 °C", "-5 °C", True),
        ("答案是8千克", "8千克", True),
        ("Answer: 不正确", "不正确", True),
        ("这不是一个正确的说法。", "正确", False),
        ("该方程无解", "解", False),
        ("It is not prime.", "prime", False),
        ("It isn't in Pellam but in Ostrel.", "Pellam", False),
        ("It isn't in Pellam but in Ostrel.", "Ostrel", True),
        ("无锡在江苏。", "江苏", True),
        ("She was born in Veldra Aero 4's town.", "Veldra Aero 4", True),
        ("No doubt it is Paris.", "Paris", True),
        ("Paris is wrong. It is Lyon.", "Paris", False),
        ("故选D。", "D", True),
        ("A项错误，应选B，C项也不对。", "B", True),
        ("答案是A，因为B不成立。", "A", True),
        ("B. Option D forgets the tax.", "B", True),
        ("A is wrong. So it must be C.", "C", True),
        ("Answer: B, because C is too small", "B", True),
        ("Answer: A or B", "A", False),
        ("Answer: A, B", "A", False),
        ("The answer is not A.", "A", False),
        ("Either A or B", "A", False),
        ("Lyon is the capital, although Paris is larger", "Paris", False),
        ("Paris is the capital, although Lyon is older", "Paris", True),
        ("Paris or Lyon", "Paris", False),
        ("I looked at Paris first. The capital is Lyon.", "Paris", False),
        ("Yes and no", "yes", False),
        ("Yes, it is.", "yes", True),
        ("Twelve.", "12", True),
        ("The answer is forty-two.", "42", True),
        ("Thirteen.", "12", False),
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


@pytest.mark.parametrize(
    ("reply", "gold", "right"),
    [
        ("30 seconds (source: library.md, page 2 of 4)", "30", True),
        ("30 seconds. Source: library.md, page 2 of 4", "4", False),
        ("120 元（来源：会费2.md）", "120", True),
        ("Porto (source: trips/lisbon.md)", "Lisbon", False),
        ("555-0142 (source: contacts.csv)", "555-0142", True),
        ("555-0177 (source: contacts.csv)", "555-0142", False),
    ],
)
def test_a_source_is_no_part_of_the_answer(reply, gold, right):
    assert matches(reply, gold) == right


def test_of_several_sentences_the_one_that_takes_up_the_question_answers_it():
    reply = "She was born in Ostrel in 1988. She moved to Pellam for a job."
    assert matches(reply, "Ostrel", "Where was she born?")
    assert not matches(reply, "Pellam", "Where was she born?")
