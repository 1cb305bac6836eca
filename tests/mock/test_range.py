"""The mock is right, or it says that it cannot. The answers were worked out from the world's data."""

import random

import pytest

from course_kit.evaluation.tasks.suites import own_tasks
from course_lib import MockLLM, agents
from course_lib.agents.lesson02 import react_loop
from course_lib.runtime import agent
from course_lib.tools import default_tools

RIGHT = {
    "What is the square root of the temperature in Tokyo, minus 1?": "4",
    "What is twenty times the temperature in Beijing?": "520",
    "What is twenty-five times the temperature in Oslo?": "300",
    "What is twice the square of the temperature in Oslo?": "288",
    "What is the square of twice the temperature in Oslo?": "576",
    "What is the temperature in Ushuaia squared?": "9",
    "Add 5 to twice the temperature in Lima.": "33",
    "Subtract 4 from the temperature in Paris.": "17",
    "What is the temperature in Oslo plus 5, times 3?": "51",
    "What is the sum of the temperatures in Oslo and Lima, divided by 2?": "13",
    "What is the temperature in Beijing minus the temperature in Oslo?": "14",
    "What is the difference in temperature between Oslo and Cairo?": "24",
    "Which is the coldest of Paris, Oslo and Lima?": "Oslo (Paris: 21°C; Oslo: 12°C; Lima: 14°C)",
    "How cold is it in Moscow?": "15°C",
    "What's the weather like in London today?": "London: 16°C, rainy",
    "北京今天多少度？这个数字乘以3再加5等于多少？": "83",
    "Find a free slot on Tuesday.": "Tuesday 2031-07-15, 09:00-10:00",
    "How much longer is the River Lode than Heron Bridge, in metres?": "414732",
    "北京气温的三倍是多少？": "78",
    "北京和上海哪个更热？": "上海 (北京: 26°C; 上海: 29°C)",
    "What is 2 plus 3 times 4?": "14",
    "What is 2 plus 3, times 4?": "20",
    "What is the square root of 144?": "12",
    "What is 15% of 240?": "36",
    "What is 2 to the power of 10?": "1024",
    "Is London warmer than Berlin?": "No (London: 16°C; Berlin: 19°C)",
    "帮我找下周两个小时的空闲时间。": "Thursday 2031-07-17, 14:00-16:00",
    "What is half of 90?": "45",
    "How much does the Orrin Pebble cost?": "199 euros",
    "How much is the Orrin Pebble?": "199 euros",
    "Which is lighter, the Orrin Pebble or the Veldra Aero 3?": "Orrin Pebble (Orrin Pebble: 96 grams; Veldra Aero 3: 158 grams)",
    "Which is longer, the River Issen or Lantern Bridge?": "River Issen (River Issen: 228 km; Lantern Bridge: 412 metres)",
    "Who wrote Nine Winters?": "Maren Tull",
    "When was Orrin founded?": "2021",
    "Where is Quillon based?": "Harrowick",
    "青岚科技最新的手机是哪一款？它的主要卖点是什么？": "青岚星河5，卖点是卫星通话、陶瓷机身和四十小时续航",
    "A stall sells 18 pears on Monday, three times as many on Tuesday, and on Wednesday 11 fewer "
    "than on Tuesday. How many pears does it sell in all?": "115",
}  # fmt: skip
BEYOND = [
    "What is the capital of France?",
    "Where was the wife of the founder of Orrin born?",
    "Where is the founder of Orrin?",
    "Who was born in Pellam?",
    "Who founded Orrin, and where was she born?",
    "Who did not found Orrin?",
    "What is the oldest phone of Quillon?",
    "When did the founder of Orrin die?",
    "How long is the River Issen in miles?",
    "How long is the River Issen in metres?",
    "How many years after Joren Maas was Ilka Dorn born?",
    "What is the cube of the temperature in Oslo?",
    "What is 100 minus the temperature in Oslo?",
    "What is 100 divided by the temperature in Oslo?",
    "What is the temperature in Oslo plus 5 times 3?",
    "What is two hundred times the temperature in Oslo?",
    "What is the temperature in Oslo in Kelvin?",
    "What was the temperature in Oslo last year?",
    "What is the highest temperature in Oslo?",
    "How much warmer is Beijing than Harbin in Fahrenheit?",
    "What is the sum of Oslo's temperature times 2 and Lima's?",
    "Which is less cold, Oslo or Lima?",
    "Which is cheaper and heavier, the Orrin Pebble or the Veldra Aero 4?",
    "What does the Orrin Pebble cost in dollars?",
    "What do 3 Orrin Pebble phones cost with a 10% discount?",
    "北京的气温不是多少？",
    "青岚科技创始人的妻子出生在哪里？",
    "What is 5! + 1?",
    "What is 17 * 23 in binary?",
    "Who sent my order A-1024?",
    "Find the last free slot next week.",
    "A shop sold 15 apples on Monday. On Tuesday it bought twice as many. How many in all?",
    "A plant is 10 cm tall and grows 3 mm a day. How tall is it after 4 days?",
    "Write a Python function for the sum of the primes up to n.",
    "Write a Java function for the primes up to n.",
    "Make 24 from 4, 9, 10 and 13 without multiplying.",
    "What is the chemical name for salt?",
    "Write a short paragraph about malaria.",
    "Write a paragraph about teargas.",
]


@pytest.mark.parametrize("name", ["react", "tool_calling", "plan_and_solve", "plan_and_execute"])
@pytest.mark.parametrize("task", RIGHT)
def test_it_is_right(name, task):
    assert getattr(agents, name)(task, MockLLM(), default_tools()).answer == RIGHT[task]


@pytest.mark.parametrize("task", BEYOND)
def test_or_it_ends_every_agent_with_advice(task):
    for name in agents.__all__:
        run = getattr(agents, name)(task, MockLLM(), default_tools())
        assert (run.stop_reason, run.answer) == ("mock_out_of_range", None), name
        assert "Try a question like" in str(run) and "--local-model" in str(run)


def test_no_question_of_the_suites_gets_a_wrong_answer():
    tasks = own_tasks("hops") + own_tasks("words")
    runs = [agents.react(task["question"], MockLLM(), default_tools()) for task in tasks]
    answered = [(task, run.answer) for task, run in zip(tasks, runs, strict=True) if run.answer]
    assert len(answered) >= 19
    assert [task for task, answer in answered if task["answer"] not in answer] == []


def test_a_strange_word_anywhere_in_a_question_is_never_ignored():
    dice = random.Random(0)
    for task in filter(str.isascii, list(RIGHT)[:-1]):
        for strange in ("not", "former", "cubed", "yesterday"):
            words = task.split()
            words.insert(dice.randint(1, len(words) - 1), strange)
            run = agents.react(" ".join(words), MockLLM(), default_tools())
            assert run.answer is None or run.answer.startswith("I could not"), run.task


def test_it_ends_a_learners_agent_past_any_except_and_any_outer_agent():
    @agent
    def stubborn(task, llm, tools):
        try:
            return llm.chat([{"role": "user", "content": task}]).text
        except Exception:
            return "Paris"

    @agent
    def outer(task, llm, tools):
        return stubborn(task, llm).answer or "Paris"

    run = outer("What is the capital of France?", MockLLM())
    assert (run.stop_reason, run.answer, run.usage.calls) == ("mock_out_of_range", None, 1)


def test_a_prompt_that_it_cannot_follow_ends_the_run_and_is_named():
    @agent
    def mine(task, llm, tools):
        prompt = f"{tools.describe()}\nAction: say which tool\nQuestion: {task}"
        return llm.chat([{"role": "user", "content": prompt}]).text

    run = mine("What is 2 + 3?", MockLLM(), default_tools())
    assert run.stop_reason == "mock_out_of_range"
    assert "Finish[answer]" in run.events[-1].data["detail"]


def reverse(text: str):
    """Reverse a text."""
    return text[::-1]


def count_vowels(word: str):
    """Count the vowels in a word."""
    return sum(letter in "aeiou" for letter in word)


def bmi(weight: float, height: float):
    """Work out the BMI from a weight in kg and a height in m."""
    return round(weight / height**2)


def convert(amount: float, unit: str, digits: int = 2):
    """Convert an amount in any unit to miles."""
    return round(amount * {"km": 0.621371}[unit], digits)


def roll_die():
    """Roll a die."""
    return 4


def capital(country: str):
    """Get the capital of a country."""
    return {"France": "Paris"}[country]


def stock_price(ticker: str):
    """Get the stock price of a company."""
    return {"ORN": 12}[ticker]


def is_prime(n: int):
    """Check whether a number is prime."""
    return all(n % d for d in range(2, n))


def 汇率(金额: float):
    """把美元换算成人民币。"""
    return 金额 * 7


def c_to_f(degrees: float):
    """Convert Celsius to Fahrenheit."""
    return degrees * 9 / 5 + 32


OWN = [c_to_f, reverse, count_vowels, bmi, convert, roll_die, capital, stock_price, is_prime, 汇率]


@pytest.mark.parametrize("name", ["react", "tool_calling", "plan_and_solve", "plan_and_execute"])
@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("Reverse the word hello.", "olleh"),
        ("Reverse 'two words'.", "sdrow owt"),
        ("How many vowels are in banana?", "3"),
        ("How many vowels are in 'banana', times 2?", "6"),
        ("What is the BMI for a height of 2 m and a weight of 80 kg?", "20"),
        ("Convert 5 km to miles.", "3.11"),
        ("Roll a die.", "4"),
        ("What is the capital of France?", "Paris"),
        ("What is the stock price of ORN?", "12"),
        ("Is 91 prime?", "False"),
        ("把10美元换算成人民币。", "70.0"),
        ("How many consonants are in 'banana'?", None),
        ("Reverse 'abc' twice.", None),
        ("Convert 5 km to feet.", None),
        ("What was the former capital of France?", None),
        ("How many vowels are in 'cat' and 'horse'?", None),
        ("把10人民币换算成美元。", None),
        ("Convert 212 Fahrenheit to Celsius.", None),
        ("Convert 100 Celsius to Fahrenheit.", "212.0"),
        ("Roll a die 3 times.", None),
    ],
)
def test_a_tool_of_your_own(name, task, answer):
    run = getattr(agents, name)(task, MockLLM(), [*default_tools(), *OWN])
    assert (run.answer, run.stop_reason) == (answer, "finished" if answer else "mock_out_of_range")


def count_letters(word: str) -> int:
    """Count the letters in a word."""
    return len(word)


def book_room(title: str, day: str, hours: int = 1) -> str:
    """Book the meeting room. The day is YYYY-MM-DD."""
    return f"{title}|{day}|{hours}"


@pytest.mark.parametrize("name", ["react", "tool_calling"])
def test_a_tool_is_not_chosen_for_a_word_about_its_input(name):
    method, task = getattr(agents, name), "How many letters are in 'strawberry'?"
    assert method(task, MockLLM(), [*default_tools(), count_letters]).answer == "10"
    assert method(task, MockLLM(), default_tools()).stop_reason == "mock_out_of_range"


def test_a_comma_in_a_quotation_parts_no_arguments():
    task = "Book the room for 'Budget, part two' on 2031-07-17 for 2 hours."
    run = agents.tool_calling(task, MockLLM(), [book_room])
    assert run.answer == "Budget, part two|2031-07-17|2"
    assert agents.react(task, MockLLM(), [book_room]).stop_reason == "mock_out_of_range"


def test_a_plain_loop_shows_the_refusal_once(capsys):
    assert react_loop("What is the capital of France?", MockLLM(), default_tools()) is None
    assert capsys.readouterr().err.count("--local-model") == 1
