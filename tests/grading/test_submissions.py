"""Folders, zips and file names: whose each file is, and which are refused."""

import io
import json
import zipfile

import pytest
from grading.making import RIGHT, answered, graded, save

from course_kit.classroom import uploads
from course_kit.classroom.roster import Person, Roster
from course_kit.classroom.students import Senders, by_name
from course_kit.files import CourseError
from course_kit.notebook.reading import Unreadable, read_cells


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def owners(path, *people):
    roster = Roster([Person(*each) for each in people])
    with uploads.opened(path) as found:
        students = by_name(
            list(Senders(found, "class", ["02_react"], roster).found.values()), roster
        )
    return {
        name: sum(upload.is_notebook for upload in each.files) for name, each in students.items()
    }


@pytest.mark.parametrize("is_zip", [False, True])
@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["ann/a.ipynb", "王芳/deep/b.ipynb", "bob/essay.pdf"], {"ann": 1, "bob": 0, "王芳": 1}),
        (["ann/a.ipynb", "ann/b.ipynb"], {"ann": 2}),
        (["week 2/ann/a.ipynb", "week 2/bob/a.ipynb"], {"ann": 1, "bob": 1}),
        (["submissions/ann.ipynb", "submissions/bob.ipynb"], {"ann": 1, "bob": 1}),
        (["ann_02_react.ipynb", "02_react-bob.ipynb", "notes.txt"], {"ann": 1, "bob": 1}),
        (["student_01_02_react.ipynb", "cy_2_02_react (1).ipynb"], {"student_01": 1, "cy_2": 1}),
        (
            ["liwei_11_901_02_react.ipynb", "liwei_LATE_11_902_x-1.ipynb", "bo_12_903_essay.pdf"],
            {"liwei": 2, "bo": 0},
        ),
        (["liwei_11_901_a.ipynb", "liwei_12_902_a.ipynb"], {"liwei (11)": 1, "liwei (12)": 1}),
        (
            [
                "Ann O'Neil_31_assignsubmission_file_02_react.ipynb",
                "王 芳_32_assignsubmission_file/a.ipynb",
            ],
            {"Ann O'Neil": 1, "王 芳": 1},
        ),
        (
            ["ann/a.ipynb", "ann/.ipynb_checkpoints/a.ipynb", "__MACOSX/ann/a.ipynb", "._b.ipynb"],
            {"ann": 1},
        ),
        ([f"ann/{part}/a.ipynb" for part in ("exercises", "notebooks", "solutions")], {"ann": 3}),
        (["第2周/一班/王芳/a.ipynb", "第2周/二班/李雷/a.ipynb"], {"王芳": 1, "李雷": 1}),
        (["一班/王芳/a.ipynb", "计科2班/王芳/a.ipynb"], {"王芳 (一班)": 1, "王芳 (计科2班)": 1}),
        (["week 1/ann/a.ipynb", "week 2/ann/b.ipynb"], {"ann": 2}),
        (["周新/a.ipynb", "2031007_hw2/a.ipynb"], {"周新": 1, "2031007": 1}),
        (
            ["第1周/一班/王芳/a.ipynb", "第2周/一班/王芳/a.ipynb", "第2周/二班/张三/a.ipynb"],
            {"王芳": 2, "张三": 1},
        ),
        (["作业一/王芳/a.ipynb", "作业二/王芳/a.ipynb", "late/cy.ipynb"], {"王芳": 2, "cy": 1}),
        (
            ["Bo Li_week1/a.ipynb", "bo_li_week2/a.ipynb", "cy.ipynb", "cy.new.ipynb"],
            {"Bo Li": 1, "bo_li": 1, "cy": 2},
        ),
        (["CS101/Ed Fox.ipynb", "CS101/王芳.ipynb"], {"Ed Fox": 1, "王芳": 1}),
        ([f"week{n}/Bo_{n}_assignsubmission_file/a.ipynb" for n in (1, 2)], {"Bo": 2}),
        ([f"Bo_{n}_assignsubmission_file/a.ipynb" for n in (1, 2)], {"Bo (1)": 1, "Bo (2)": 1}),
        (["Week 2/ann/a.ipynb"], {"ann": 1}),
        (["Class A/ann.ipynb", "Class A/bo.ipynb", "Class B/cy.pdf"], {"ann": 1, "bo": 1, "cy": 0}),
        (["Mon/ann/a.ipynb", "Mon/bo/a.ipynb", "Tue/cy/a.ipynb"], {"ann": 1, "bo": 1, "cy": 1}),
        (["Mon/ann_02_react.ipynb", "Mon/bo_02_react.ipynb"], {"ann": 1, "bo": 1}),
        (["ann/old/a.ipynb", "ann/v2/a.ipynb", "bo/final/a.ipynb"], {"ann": 2, "bo": 1}),
        (["ann/cats/a.ipynb", "ann/dogs/a.ipynb", "bo/a.ipynb"], {"ann": 2, "bo": 1}),
        (["Mon/ann_1_2_a.ipynb", "Tue/bo_3_4_a.ipynb"], {"ann": 1, "bo": 1}),
        (["ann_02_react.ipynb", "ann_util.py", "bo.pdf", "x.py"], {"ann": 1, "bo": 0}),
        (
            [
                "anon_7_1_a.ipynb",
                "LATE_anon_7_2_b.ipynb",
                "anon_Xk3a9_3_a.ipynb",
                "anon_9_text.html",
            ],
            {"anon (7)": 2, "anon (Xk3a9)": 1, "anon (9)": 0},
        ),
        (
            ["ann_1_2_a.ipynb", "bo_3_text.html", "cy_LATE_4_link.html"],
            {"ann": 1, "bo": 0, "cy": 0},
        ),
        (["Bo_3_assignsubmission_onlinetext/onlinetext.html"], {"Bo": 0}),
        (["ann_1_2_a.ipynb", "ann_1_3_a-1.ipynb"], {"ann": 2}),
        (
            ["ann_2031_10_14.ipynb", "bo_2031_10_15.ipynb"],
            {"ann_2031_10_14": 1, "bo_2031_10_15": 1},
        ),
        (["ann_7_11_a.ipynb", "bo_7_12_a.ipynb"], {"ann_7_11_a": 1, "bo_7_12_a": 1}),
        ([f"cs_101_{n}_02_react.ipynb" for n in (501, 502)], {"cs_101_501": 1, "cs_101_502": 1}),
        (["cs_101_501_Al.ipynb", "cs_101_502_Bo.ipynb"], {"cs_101_501_Al": 1, "cs_101_502_Bo": 1}),
        (["20310002周伟.ipynb", "20310003章伟.ipynb"], {"20310002周伟": 1, "20310003章伟": 1}),
        (["Sam Weeks/a.ipynb", "Sam/a.ipynb", "sam/a.ipynb"], {"Sam Weeks": 1, "Sam": 1, "sam": 1}),
        (["homework.ipynb", "homework (1).ipynb"], {"homework": 1, "homework #2": 1}),
        (
            [
                f"Lab_1_{x}_attempt_2031-03-0{n}-09-10-00_a.ipynb"
                for n, x in enumerate(["al", "al", "bo"])
            ]
            + ["Lab_1_al_attempt_2031-03-01-09-10-00.txt"],
            {"al": 2, "bo": 1},
        ),
        (
            [f"lab-one-submissions/lab-one-{x}/a.ipynb" for x in ("al-b", "cy")],
            {"al-b": 1, "cy": 1},
        ),
        (["lab-03-01-2031-09-10-00/al/a.ipynb"], {"al": 1}),
    ],
)
def test_students_are_found(tmp_path, paths, expected, is_zip):
    source = tmp_path / "class"
    if is_zip:
        source.write_bytes(zipped(dict.fromkeys(paths, b"{}")))
    else:
        for path in paths:
            save({}, source / path)
    assert owners(source) == expected


def test_names_from_chinese_windows_are_read(tmp_path):
    packed = zipped({"XXXX/a.ipynb": b"{}"}).replace(b"XXXX", "王芳".encode("gbk"))
    (tmp_path / "class.zip").write_bytes(packed)
    assert owners(tmp_path / "class.zip") == {"王芳": 1}


@pytest.mark.parametrize("path", ["../a.ipynb", "ann/../../a", "/etc/a", "C:/a", "ann\\..\\..\\a"])
def test_a_zip_with_a_path_that_leaves_it_is_refused(tmp_path, path):
    (tmp_path / "class.zip").write_bytes(zipped({"ann/a.ipynb": b"{}", path: b"{}"}))
    with pytest.raises(CourseError, match="leaves its folder"):
        graded(tmp_path / "class.zip", tmp_path / "out")
    assert [each.name for each in tmp_path.iterdir()] == ["class.zip"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"ann/a.ipynb": bytes(2 * uploads.MB)}), "unpacks to over 1 MB"),
        (bytes(2 * uploads.MB), "the limit for a zip is 1 MB"),
        (zipped({"ann/a.ipynb": b"{}"})[:-30], "corrupt zip"),
        (zipped({"ann/essay.pdf": b""}), "holds no notebooks"),
    ],
    ids=["bomb", "large", "cut off", "no notebooks"],
)
def test_a_bad_zip_is_refused(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(uploads, "MAX_ZIP_BYTES", uploads.MB)
    (tmp_path / "class.zip").write_bytes(content)
    with pytest.raises(CourseError, match=message):
        graded(tmp_path / "class.zip", tmp_path / "out")


def test_a_students_own_zip_is_opened_and_a_bad_one_is_only_their_problem(
    tmp_path, edition, handout
):
    work = json.dumps(answered(handout, **RIGHT))
    files = {
        "ann_1_2_work.zip": zipped({"work/quiz.ipynb": work}),
        "bob_3_4_quiz.zip": zipped({"../quiz.ipynb": work}),
    }
    (tmp_path / "class.zip").write_bytes(zipped(files))
    rows = graded(tmp_path / "class.zip", tmp_path / "out", edition)
    assert {(row["student"], row["status"]) for row in rows} == {
        ("ann", "passed"),
        ("bob", "unreadable"),
    }
    assert "leaves its folder" in rows[-1]["note"]


def test_a_link_to_the_solutions_is_not_followed(tmp_path, edition):
    (tmp_path / "class" / "ann").mkdir(parents=True)
    try:
        (tmp_path / "class" / "ann" / "quiz.ipynb").symlink_to(edition / "solutions" / "quiz.ipynb")
    except OSError:
        pytest.skip("this account may not make links")
    rows = graded(tmp_path / "class", tmp_path / "out", edition)
    assert {row["status"] for row in rows} == {"unreadable"}
    assert "is a link" in rows[0]["note"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_unicode_encoding_and_line_ending_reads_alike(encoding):
    text = (
        '{"cells": [{"cell_type": "code", "metadata": null, "source": ["a = \'°\'\\r\\n", "b"]}]}'
    )
    assert [cell.source for cell in read_cells(text.encode(encoding))] == ["a = '°'\nb"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xef\xbb\xbf\n", "is empty"),
        (b'{"cells": []}', "has no cells"),
        (b'{"cells": [\n{"ce', "not valid JSON at line 2"),
        (b"[" * 100_000, "not valid JSON"),
        (b"\x89PNG\r\n", "corrupt"),
        (b"[1]", "no list of cells"),
        (b'{"cells": [7]}', "cell 1 has no type"),
        (b'{"cells": [%s1]}' % (b"1," * 1000), "1,001 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_notebook_says_why(content, message):
    with pytest.raises(Unreadable, match=message):
        read_cells(content)
