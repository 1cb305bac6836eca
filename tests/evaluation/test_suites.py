import pytest

from course_kit.evaluation.tasks.suites import SUITES, own_tasks
from course_lib.tools import calculate
from course_lib.world import game24
from course_lib.world.encyclopedia import ARTICLES

REFERENCE = """
import itertools, re, statistics
count_vowels = lambda text: len(re.findall("(?i)[aeiou]", text))
second_largest = lambda numbers: ([None, None] + sorted(set(numbers)))[-2]
run_lengths = lambda text: "".join(f"{c}{len(list(g))}" for c, g in itertools.groupby(text))
digit_root = lambda n: n and 1 + (n - 1) % 9
chunks = lambda items, size: [items[n : n + size] for n in range(0, len(items), size)]
initials = lambda name: "".join(word[0].upper() + "." for word in name.split())
clock = lambda s: f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}"
without_repeats = lambda items: list(dict.fromkeys(items))
rotate_left = lambda items, k: [items[(n + k) % len(items)] for n in range(len(items))]
median = statistics.median
snake_case = lambda name: re.sub("(?<=.)([A-Z])", r"_\\1", name).lower()
running_total = lambda numbers: list(itertools.accumulate(numbers))
commonest_word = lambda text: max(sorted(text.lower().split()), key=text.lower().split().count)
column_name = lambda n: column_name((n - 1) // 26) + chr(65 + (n - 1) % 26) if n else ""
def is_balanced(text):
    text = "".join(c for c in text if c in "()[]")
    for _ in text:
        text = text.replace("()", "").replace("[]", "")
    return not text
def longest_rise(numbers):
    stretches = (numbers[a:b] for a, b in itertools.combinations(range(len(numbers) + 1), 2))
    return max((len(s) for s in stretches if s == sorted(set(s))), default=0)
def ordinal(n):
    return f"{n}{'th' if n // 10 % 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(n % 10, 'th')}"
def merge_ranges(ranges):
    merged = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return merged
def shift_letters(text, k):
    move = lambda c, a: chr(a + (ord(c) - a + k) % 26)
    return "".join(move(c, 65 if c.isupper() else 97) if c.isalpha() else c for c in text)
def expand_pages(text):
    ends = [[int(n) for n in part.split("-")] for part in text.split(",")]
    return [n for pair in ends for n in range(pair[0], pair[-1] + 1)]
"""


@pytest.mark.parametrize("name", ["words", "hops", "functions", "game24"])
def test_each_has_twenty_different_tasks(name):
    tasks = SUITES[name]().tasks
    assert len({task.id for task in tasks}) == len({task.question for task in tasks}) == 20


@pytest.mark.parametrize("name", ["words", "hops"])
def test_the_gold_answers_follow_from_their_working_and_not_from_the_question(name):
    for written, task in zip(own_tasks(name), SUITES[name]().tasks, strict=True):
        assert task.is_right(f"Answer: {written['answer']}")
        assert not task.is_right(task.question)
        if name == "words" or "working" in written:
            assert float(calculate(written["working"])) == float(written["answer"])


def test_each_question_of_hops_needs_all_its_articles():
    for task in own_tasks("hops"):
        titles, texts = task["articles"], [ARTICLES[title] for title in task["articles"]]
        assert titles[0] in task["question"]
        assert task["answer"] not in "".join(texts[:-1])
        if "working" in task:
            numbers = task["working"].split()[::2]
            assert all(any(number in text for text in texts) for number in numbers)
        else:
            assert task["answer"] in texts[-1]
            assert all(title in text for title, text in zip(titles[1:], texts, strict=False))


def test_a_right_function_passes_and_one_that_knows_only_the_examples_does_not():
    for written, task in zip(own_tasks("functions"), SUITES["functions"]().tasks, strict=True):
        assert task.is_right(REFERENCE), task.question
        results = ", ".join(result for _, result in written["cases"][:2])
        name = written["signature"].partition("(")[0]
        parrot = f"said = [{results}] * 9\n{name} = lambda *args: said.pop(0)"
        assert not task.is_right(parrot), task.question


def test_every_hand_can_be_solved_and_the_tree_sees_its_cards():
    for task in SUITES["game24"]().tasks:
        assert game24.solvable(game24.find_cards(task.question))
