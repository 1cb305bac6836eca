import os

from course_kit.marking.own_files import beside_the_teachers


def test_any_name_that_the_system_allows_is_kept_and_none_leaves_the_folder():
    allowed = [f"data/{'long name ' * 9}.csv", "notes", "run 12:30.txt"][: 2 + (os.name != "nt")]
    own = dict.fromkeys([*allowed, "../out.txt", "/abs.txt", "x" * 300], b"1")
    assert list(beside_the_teachers(own, {})) == allowed
