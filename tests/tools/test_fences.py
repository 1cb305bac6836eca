import pytest

from course_lib.parsing.code import unfence


@pytest.mark.parametrize(
    "text",
    [
        "x = 1",
        "`x = 1`",
        "```x = 1```",
        "```python x = 1```",
        "```\nx = 1\n```",
        "```python\r\nx = 1\r\n```\r\n",
        "```python\nx = 1```",
        "```python\nx = 1",
        "Here it is:\n\n```py\nx = 1\n```\nIt gives:\n```\n1\n```",
    ],
)
def test_finds_the_code(text):
    assert unfence(text).strip() == "x = 1"


def test_a_fence_inside_a_python_string_stays():
    code = 'page = """\n```sh\nls\n```\n"""\n'
    assert unfence(code) == code
    assert unfence(f"````python\n{code}````") == code
