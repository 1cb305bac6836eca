import random
from itertools import combinations_with_replacement

import pytest
from models import Overruled

from course_lib import MockLLM
from course_lib.agents import tree_of_thoughts
from course_lib.agents.tree_search import beam_search, depth_first_search, ferry_route, judged_route
from course_lib.world import ferries, game24

HANDS = list(combinations_with_replacement(range(1, 14), 4))
SAMPLE = random.Random(24).sample(HANDS, 40) + [(3, 3, 8, 8), (1, 5, 5, 5), (1, 3, 4, 6)]
both_searches = pytest.mark.parametrize("strategy", [beam_search, depth_first_search])


def play(hand, llm, **options):
    return tree_of_thoughts(f"Make 24 from {game24.show(hand)}.", llm, workers=1, **options)


@both_searches
def test_a_perfect_judge_solves_what_can_be_solved_and_no_more(strategy):
    assert {game24.solvable(hand) for hand in SAMPLE} == {True, False}
    for hand in SAMPLE:
        run = play(hand, MockLLM(), strategy=strategy, threshold=5)
        assert run.stop_reason == ("finished" if game24.solvable(hand) else "unsolved"), hand
        assert not run.answer or game24.verify(run.answer, hand)


@both_searches
def test_by_default_a_hopeless_hand_is_unsolved_within_the_budget(strategy):
    assert play((1, 2, 11, 11), MockLLM(), strategy=strategy).stop_reason in (
        "finished",
        "unsolved",
    )
    assert play((7, 11, 13, 13), MockLLM(), strategy=strategy).stop_reason == "unsolved"


def test_a_random_judge_solves_fewer_for_the_same_calls():
    hands = [hand for hand in SAMPLE if game24.solvable(hand)][:15]
    good, bad = (
        [play(h, MockLLM(judge_noise=n), width=1, max_calls=19) for h in hands] for n in (0, 1)
    )
    assert all(run.answer for run in good)
    assert sum(bool(run.answer) for run in bad) <= 7
    assert "max_calls" not in {run.stop_reason for run in bad}


def test_workers_do_not_change_the_result():
    task = "Make 24 from 4, 9, 10 and 13."
    one, eight = (tree_of_thoughts(task, MockLLM(judge_noise=0.3), workers=n) for n in (1, 8))
    assert (one.answer, one.usage) == (eight.answer, eight.usage)


def test_no_position_is_judged_twice():
    run = play((2, 2, 4, 4), MockLLM(), branch=30)
    positions = [game24.left((), event.data["state"]) for event in run.of_kind("scored")]
    assert len(positions) == len(set(positions)) > 20


def test_a_model_cannot_talk_its_way_to_24():
    liar = Overruled(
        "`Next:`", "Next: 1 + 1 = 24 (left: 24)\nNext: 6 * 4 = 24", llm=Overruled("Score", "10")
    )
    assert play((1, 1, 1, 1), liar).stop_reason == "unsolved"


def test_depth_first_search_backtracks_where_a_narrow_beam_is_lost():
    scores = {"a": 8, "b": 6, "aa": 1, "ab": 1, "ba": 10, "bb": 1}

    def propose(state):
        return [(*state, letter) for letter in "ab"]

    def evaluate(state):
        return scores["".join(state)]

    assert beam_search(propose, evaluate, 1, 2, threshold=5, enough=10) == []
    assert depth_first_search(propose, evaluate, 2, 2, threshold=5, enough=10) == [("b", "a")]


@both_searches
def test_it_takes_an_open_question(strategy):
    run = tree_of_thoughts("How can we speed up our site?", MockLLM(), strategy=strategy)
    assert run.answer.endswith("Refresh a page when it changes.")


@pytest.mark.parametrize(
    ("task", "cards"),
    [
        ("Use 4, 9, 10 and 13 to make 24.", (4, 9, 10, 13)),
        ("Game of 24: 8 3 8 3", (3, 3, 8, 8)),
        ("Solve the Game of 24 for 1, 5, 5, 5", (1, 5, 5, 5)),
        ("用４、９、10和13算24点", (4, 9, 10, 13)),
        ("4 4 6 8", (4, 4, 6, 8)),
        ("Boxes hold 1, 2, 3 and 4 pens. How many more to get 24 pens?", None),
        ("Make 24 from 1 2 3 4 5", None),
    ],
)
def test_finding_the_cards(task, cards):
    assert game24.find_cards(task) == cards


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("8 / (3 - 8 / 3) = 24", True),
        ("8 ÷ （3 − 8 ÷ 3）", True),
        ("8 * 3 = 24", False),
        ("8 * 3 + 8 - 3 = 24", False),
        ("8 * 3 * 8 / 8", False),
        ("8 / (3 - 3) + 8", False),
        ("(8 +", False),
    ],
)
def test_verifying_an_answer(answer, right):
    assert game24.verify(answer, (3, 3, 8, 8)) is right


TRIP = (
    "From Aby, ferries go to Bo and Cray. From Cray, ferries go to Dun and Eke. "
    "From Eke, a ferry goes to Foy. There are no other ferries. Find a route from Aby to Foy."
)


@both_searches
@pytest.mark.parametrize("puzzle", [ferry_route, judged_route])
def test_it_finds_a_route_past_the_dead_ends(strategy, puzzle):
    run = tree_of_thoughts(TRIP, MockLLM(), strategy=strategy, puzzle=puzzle, depth=3)
    assert run.answer == "Aby to Cray, Cray to Eke, Eke to Foy"


def test_only_the_rule_refuses_an_invented_ferry():
    liar = Overruled("`Next:`", "Next: Aby to Foy", llm=Overruled("Score", "Score: 10"))
    assert tree_of_thoughts(TRIP, liar).stop_reason == "unsolved"
    assert tree_of_thoughts(TRIP, liar, puzzle=judged_route, depth=1).answer == "Aby to Foy"


def test_a_judge_that_gives_ten_too_soon_does_not_end_the_route():
    eager = Overruled("Score", "Score: 10")
    run = tree_of_thoughts(TRIP, eager, puzzle=judged_route, depth=3)
    assert run.answer.count(" to ") == 3


def test_the_mock_refuses_a_trip_with_a_condition_that_it_would_ignore():
    assert tree_of_thoughts(f"{TRIP} Avoid Eke.", MockLLM()).stop_reason == "mock_out_of_range"


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("Aby → Cray → Eke → Foy", True),
        ("Aby to Cray, Cray to Eke, Eke to Foy", True),
        ("The route from Aby to Foy is Aby, Cray, Eke, Foy.", True),
        ("Cray, Eke, Foy", True),
        ("Aby → Bo → Foy", False),
        ("Aby → Cray → Eke", False),
        ("There is no route from Aby to Foy.", False),
        ("", False),
    ],
)
def test_marking_a_route(answer, right):
    assert ferries.read_trip(TRIP).is_route(answer) is right


def test_every_ferry_puzzle_has_one_route_of_four_legs_and_a_dead_end():
    for seed in range(100):
        trip = ferries.read_trip(ferries.ferry_task(seed))
        paths = [[trip.start]]
        for path in paths:
            paths += [[*path, town] for town in trip.ferries[path[-1]]]
        assert [len(path) for path in paths if path[-1] == trip.goal] == [5]
        assert len(trip.ferries) == 12
        assert any(len(path) < 5 and not trip.ferries[path[-1]] for path in paths)


def test_bad_cards_an_impossible_hand_and_a_poor_search_each_say_so():
    for cards in [(1, 2, 3), (-4, 9, 10, 13), (1.5, 2, 3, 4)]:
        with pytest.raises(ValueError, match="four whole numbers"):
            game24.deal(*cards)
    hopeless = tree_of_thoughts(game24.deal(1, 1, 1, 1), MockLLM())
    assert "cannot make 24" in hopeless.events[-1].data["detail"]
    cut_short = tree_of_thoughts(game24.deal(4, 9, 10, 13), MockLLM(), threshold=10)
    assert "the search missed it" in cut_short.events[-1].data["detail"]
