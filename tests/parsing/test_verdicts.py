import pytest

from course_lib.parsing import is_approval


@pytest.mark.parametrize(
    "text",
    [
        "现在的筛法已经够快，无需改进。",
        "代码使用了埃氏筛，复杂度为 O(n log log n)，无需改进。",
        "这个排序函数无需改进。",
        "当前的筛法无需改进",
        "综上所述，该实现无需改进。",
        "总体来说，无需改进。",
        "逻辑清晰，没有多余的循环，无需改进。",
        "答案和题意一致，无需改进。",
        "这一版不会越界，也不再重复计算，无需改进。",
        "经过检查，无需改进。",
        "代码已经避免了重复计算的问题，无需改进。",
        "It raises an error for negatives. No improvement needed.",
        "That's right.",
        "The answer is correct.",
        "Correct.",
        "Yes, it is correct.",
        "答案正确。",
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
        "It's right that the loop never ends.",
        "The answer is correct in form, and the sum is off by one.",
    ],
)
def test_not_an_approval(text):
    assert not is_approval(text)
