import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from course_kit.authoring.build import build, stale_files
from course_kit.authoring.execute import check_outputs, refresh_outputs
from course_kit.files import CourseError

ANSWER = "def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"
TEST = "assert f()\n### BEGIN HIDDEN TESTS\nassert f() == 1\n### END HIDDEN TESTS"


def write(path, *cells):
    path.parent.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells)), path)


def exported(source):
    return new_code_cell(source, metadata={"tags": ["export"]})


@pytest.fixture
def root(tmp_path):
    (tmp_path / "course_lib").mkdir()
    answer = new_code_cell(ANSWER, metadata={"nbgrader": {"solution": True}})
    write(tmp_path / "solutions/01_a.ipynb", answer, new_code_cell(TEST))
    draft = new_code_cell("import json\nimport math\ndef draft(): ...")
    write(
        tmp_path / "notebooks/01_a.ipynb", draft, exported("def root(x):\n    return math.sqrt(x)")
    )
    build(tmp_path)
    return tmp_path


def test_the_handout_has_no_answer_and_no_hidden_test(root):
    cells = nbformat.read(root / "exercises/01_a.ipynb", as_version=4).cells
    assert [cell.source for cell in cells] == [
        "def f():\n    # Your code here\n    raise NotImplementedError",
        "assert f()",
    ]


def test_the_module_has_the_tagged_cells_and_just_their_imports(root):
    text = (root / "course_lib/agents/lesson01.py").read_text(encoding="utf-8")
    assert text.startswith('"""Generated from notebooks/01*.ipynb')
    assert text.endswith('"""\n\nimport math\n\n\ndef root(x):\n    return math.sqrt(x)\n')


def test_drift_is_found_and_mended(root):
    assert stale_files(root) == []
    module = root / "course_lib/agents/lesson01.py"
    module.write_text("edited", encoding="utf-8")
    (root / "exercises/01_a.ipynb").unlink()
    assert stale_files(root) == build(root) == [module, root / "exercises/01_a.ipynb"]
    assert stale_files(root) == []


def test_build_never_erases_a_learners_answers(root):
    write(root / "exercises/01_a.ipynb", new_code_cell("def f(): return 'mine'"))
    with pytest.raises(CourseError, match="has been worked in"):
        build(root)
    assert "mine" in (root / "exercises/01_a.ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def g():\n    return llm", "use llm, which the lesson neither exports nor imports"),
        ("def root(): ...", "root is exported twice"),
        ("print(1)", "may only define things"),
    ],
)
def test_a_cell_that_cannot_be_exported_is_explained(root, source, cause):
    write(root / "notebooks/02_b.ipynb", exported(source))
    with pytest.raises(CourseError, match=cause):
        build(root)


@pytest.mark.parametrize(
    ("source", "cause"), [(ANSWER, "not marked as an answer"), ("### BEGIN SOLUTION\n1", "no END")]
)
def test_a_solution_that_would_leak_is_refused(root, source, cause):
    write(root / "solutions/02_b.ipynb", new_code_cell(source))
    with pytest.raises(CourseError, match=cause):
        build(root)


@pytest.mark.slow
def test_saved_outputs_that_a_fresh_run_would_not_show_are_found(tmp_path):
    path, word = tmp_path / "01_a.ipynb", tmp_path / "word.txt"
    timed = new_code_cell("import time; print('took', time.time())", metadata={"tags": ["timed"]})
    write(path, timed, new_code_cell("print(open('word.txt').read())"))
    word.write_text("83", encoding="utf-8")
    refresh_outputs(path)
    check_outputs(path)
    word.write_text("84", encoding="utf-8")
    with pytest.raises(CourseError, match=r"(?s)cell 2.*-83.*\+84"):
        check_outputs(path)


def test_a_table_of_results_that_was_edited_is_found(root):
    page = root / "README.md"
    page.write_text("<!-- table: routes -->\n| 5/5 |\n<!-- end of table -->", encoding="utf-8")
    assert build(root) == [page]
    assert "| direct | 1/20 |" in page.read_text(encoding="utf-8").replace("†", "")
