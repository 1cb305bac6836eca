"""`agent-course hand-in`: one zip of a learner's answers, and the marks that it will get."""

import io
import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path

from course_lib.credentials import is_file_of_credentials, without_keys
from course_lib.host import replaceable
from course_lib.language import tr
from course_lib.llm.envfile import every_key
from course_lib.secrets import redact, redact_all

from ..files import CourseError, OutputFolder, file_name
from ..marking.marks import Status, shown
from ..marking.own_files import in_folder, within_limits
from ..marking.scoring import combined
from ..notebook.choosing import chosen
from ..notebook.reading import read_cells
from .progress import Notebook, mark_each, own_notebooks, total
from .unsaved import refuse_unsaved

_IMPORT = re.compile(
    r"(?m)(?:^|;)[ \t]*(?:import|from(?= [\w.]+ import)|%run) ([\w, ]+?)(?= import|[^\w, ]|$)"
)


def hand_in(
    path: Path | None, only: str, name: str, seconds: float, jobs: int, option: str = "--only"
) -> str:
    """Writes the zip beside exercises/, and returns what to tell the learner."""
    notebooks, problems = own_notebooks(path)
    if only:
        wanted = chosen(
            only, list(dict.fromkeys(each.assignment.name for each in notebooks)), option
        )
        notebooks = [each for each in notebooks if each.assignment.name in wanted]
    refuse_unsaved({each.path: each.cells for each in notebooks})
    folder = notebooks[0].path.resolve().parent
    packed, _ = _files(notebooks, folder)
    as_sent = [replace(each, cells=read_cells(packed.pop(each.path.name))) for each in notebooks]
    versions = mark_each(as_sent, seconds, jobs, packed)
    sheets = {assignment: combined(list(each.values())) for assignment, each in versions.items()}
    sheets = {
        assignment: sheet
        for assignment, sheet in sheets.items()
        if only
        or any(m.status is not Status.NOT_ATTEMPTED for m in sheet.marks)
        or any(w.text for w in sheet.written)
    }
    if not sheets:
        raise CourseError(tr("There are no answers to hand in yet. Have you saved your notebooks?"))
    packed, remarks = _files([each for each in notebooks if each.assignment in sheets], folder)
    folder = folder.parent if folder.name == "exercises" else folder
    target = folder / f"{file_name(name.strip() or 'hand-in')}.zip"
    lines = [
        tr("There was another {zip}, and it was kept as {kept}", zip=target.name, kept=kept.name)
        for kept in OutputFolder(folder).write([(target.name, _zipped(packed, name.strip()))])
    ]
    lines += [tr("Not included: {problem}", problem=problem) for problem in problems]
    lines += remarks
    for sheet in sheets.values():
        score = tr("{points} of {most}", points=shown(sheet.points), most=shown(sheet.max_points))
        lines.append(f"{sheet.notebook}: {score}")
        lines += [
            f"  {m.exercise}: {tr(m.status)}" for m in sheet.marks if m.status is not Status.PASSED
        ]
        lines += [
            f"  {w.question}: {tr('for your teacher to mark') if w.text else tr('no answer')}"
            for w in sheet.written
        ]
    lines.append(total([mark for sheet in sheets.values() for mark in sheet.marks]))
    if any(not assignment.is_the_courses for assignment in sheets):
        lines.append(tr("That is by the tests that you can see. Your teacher may have more."))
    lines.append(deliver(target))
    lines.append(tr("It holds what you have saved of: {files}", files=", ".join(packed)))
    return "\n".join(lines)


def _files(notebooks: list[Notebook], folder: Path) -> tuple[dict[str, bytes], list[str]]:
    """The notebooks and the files that they import or name, with no output or key, and remarks."""
    keys, files, remarks = every_key(), {}, []

    def blanked(text: str, name: str) -> str:
        safe = without_keys(redact(text, keys))
        if safe != text:
            remarks.append(tr("A key in {file} is blanked out in the zip.", file=name))
        return safe

    for notebook in notebooks:
        saved = json.loads(notebook.path.read_bytes(), strict=False)
        saved["metadata"] = {
            k: v for k, v in (saved.get("metadata") or {}).items() if k != "widgets"
        }
        for cell in saved["cells"]:
            cell["source"] = blanked("".join(cell.get("source") or ""), notebook.path.name)
            cell.update(
                {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else {}
            )
        files[notebook.path.name] = json.dumps(redact_all(saved, keys), indent=1).encode("ascii")
    sources = [cell.source for notebook in notebooks for cell in notebook.cells if cell.is_code]
    offered = in_folder(folder)
    for source in sources:  # which grows, since one module may import another
        imported = re.findall(r"\w{1,100}", " ".join(_IMPORT.findall(source)))
        wanted = {
            name: file
            for name, file in offered.items()
            if name.removesuffix(".py").split("/")[0] in imported
            or re.search(rf"""["'/]{re.escape(Path(name).name)}["']""", source)
        }
        taken, refused = within_limits(
            {n: offered.pop(n) for n in wanted if not (folder / n).is_symlink()}
        )
        remarks += refused.values()
        for name, content in taken.items():
            text = content.decode("latin-1")  # which keeps every byte
            if not name.endswith(".py") and is_file_of_credentials(name, text):
                remarks.append(tr("{file} was left out: it holds credentials.", file=name))
                continue
            sources += [text] * name.endswith(".py")
            files[name] = blanked(text, name).encode("latin-1")
    return files, list(dict.fromkeys(remarks))


def _zipped(files: dict[str, bytes], sender: str) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = json.dumps({"format": 1, "sender": sender[:200]}).encode("ascii")
        for each, data in files.items():
            archive.writestr(f"exercises/{each}", data)  # so `grade` counts them as `check` does
    return content.getvalue()


@replaceable
def deliver(target: Path) -> str:
    """Put the zip where the learner can reach it, and say where that is."""
    return tr("Hand in {zip}", zip=target)
