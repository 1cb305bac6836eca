import pytest
from grading.making import quiz, save

from course_kit.notebook.handout import handouts


@pytest.fixture(scope="session")
def edition(tmp_path_factory):
    """A teacher's folder, with solutions/quiz.ipynb and its handout in exercises/."""
    root = tmp_path_factory.mktemp("edition")
    save(quiz(), root / "solutions" / "quiz.ipynb")
    (root / "exercises").mkdir()
    for path, text in handouts(root).items():
        path.write_text(text, encoding="utf-8")
    return root


@pytest.fixture
def handout(edition):
    return edition / "exercises" / "quiz.ipynb"
