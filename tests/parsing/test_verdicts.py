import pytest

from course_lib.parsing import is_approval


@pytest.mark.parametrize(
    "text",
    [
        "该实现无需改进。",
        "Approved.",
        "It passes.\n**Verdict:** approved",
        "It raises an error for negatives. No improvement needed.",
        "The answer is correct.",
        "It does not crash on an empty list. No improvement needed.",
        "It counts the chairs and takes away the 20, as asked. No improvement needed.",
    ],
)
def test_an_approval(text):
    assert is_approval(text)


@pytest.mark.parametrize(
    "text",
    [
        "循环少算了一次。变量名，无需改进。",
        "关于格式，无需改进。",
        "返回值写成了字符串；注释方面，无需改进。",
        "结果没有排序，无需改进。",
        "命名的话，无需改进。",
        "这个变量名无需改进。",
        "As for the names, no improvement needed.",
        "The first step is correct.",
        "The code is correct. It takes quadratic time.",
        "It is not correct.",
        "It's correct for small n.",
        "Is it correct?",
        "Correct: no",
        "Verdict: Not (yet) approved",
        "Sort the list first. No other changes needed.",
        "The loop skips the last item. The answer is correct.",
        "这段并非无需改进",
        "It's right that the loop never ends.",
        "The answer is correct in form, and the sum is off by one.",
    ],
)
def test_not_an_approval(text):
    assert not is_approval(text)
