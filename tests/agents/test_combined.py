from models import Overruled

from course_lib import MockLLM
from course_lib.agents import combined
from course_lib.tools import ToolError, default_tools, weather
from course_lib.world import game24

TASK = "Take the temperatures in Oslo, Lima, Sydney and Moscow as four cards, and make 24."


def flaky_tools():
    outages = ["Sydney", "Sydney"]  # both of the first trial's tries

    def flaky(city):
        if city in outages:
            raise ToolError(f"{outages.pop()} is busy.")
        return weather(city)

    return default_tools().replace("weather", flaky)


def test_one_task_uses_every_method():
    run = combined(TASK, MockLLM(), flaky_tools())
    assert game24.verify(run.answer, (12, 14, 11, 15))
    assert {"plan", "tool", "scored", "critique", "verdict"} <= {event.kind for event in run.events}
    assert [event.data["right"] for event in run.of_kind("verdict")] == [False, True]
    second_plan = next(call for call in run.of_kind("model") if call.part == "trial 2")
    assert "Lesson: A tool gave an error" in second_plan.data["messages"][-1]["content"]


def test_one_budget_covers_all_the_layers():
    needed = combined(TASK, MockLLM(), flaky_tools()).usage.calls
    for budget in (5, needed // 2, needed - 1):
        run = combined(TASK, MockLLM(), flaky_tools(), max_calls=budget)
        assert (run.stop_reason, run.usage.calls) == ("max_calls", budget)
    assert combined(TASK, MockLLM(), flaky_tools(), max_calls=needed).stop_reason == "finished"


def test_a_trial_with_no_usable_plan_is_reflected_on_and_retried():
    llm = Overruled("depends_on", "No.", "No.", "No.", '["Calculate 1 + 1"]')
    assert combined("What is 1 + 1?", llm).answer == "2"


def test_a_lesson_from_one_trial_mends_the_next():
    task = "How much longer is the River Issen than Lantern Bridge, in metres?"
    run = combined(task, MockLLM(), default_tools(), evaluate=lambda answer: answer[0] != "-")
    assert run.answer == "227588"


def test_the_prompt_stays_bounded_over_a_run_ten_times_as_long():
    def largest_prompt(days, **options):
        task = f"A plant is 10 cm tall and grows 3 cm a day. How tall is it after {days} days?"
        run = combined(task, MockLLM(), max_plan_steps=days, **options)
        assert run.answer == str(10 + 3 * days)
        return max(call.data["usage"].prompt_tokens for call in run.of_kind("model"))

    assert largest_prompt(80) < 1.2 * largest_prompt(8)
    assert largest_prompt(80, keep=999) > 4 * largest_prompt(8)
