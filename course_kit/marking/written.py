"""An answer for a person to mark, with its question and its pictures."""

import re
from dataclasses import replace
from urllib.parse import quote

from course_lib.runtime import clip

from .edition import Assignment, Part, Role
from .marks import Written, printable
from .matching import Match
from .stray_answers import written_cells

_LONGEST = 20_000


def blank_answer(part: Part, assignment: Assignment) -> Written:
    place = assignment.parts.index(part) - (not part.is_task)
    asking = assignment.parts[max(0, place)]
    asked = asking.handed_out if asking.role is Role.TEXT or part.is_task else ""
    asked = re.sub(r"(?m)^(#+ .*|\*Not checked by the computer.*)", "", asked).strip()
    shown = assignment.cells[max(0, place)].pictures
    pictures = {f"asked/{n}": shown[n] for n in shown if n in asked or quote(n) in asked}
    asked = asked.replace("attachment:", "attachment:asked/")
    is_code = part.role is Role.ANSWER
    return Written(part.grade_id, "", part.points, asked=asked, pictures=pictures, is_code=is_code)


def written_answer(part: Part, match: Match) -> Written:
    blank = blank_answer(part, match.assignment)
    pictures, texts = dict(blank.pictures), []

    def attached(inline: re.Match[str]) -> str:  # as Colab pastes one
        pictures[name := f"pasted/{len(pictures)}"] = inline[0]
        return f"attachment:{name}"

    for text, cell in written_cells(match, part):
        # Jupyter calls each cell's first pasted picture image.png.
        front = f"{cell.number}/" if pictures.keys() & cell.pictures.keys() else ""
        pictures |= {front + name: picture for name, picture in cell.pictures.items()}
        text = text.replace("attachment:", f"attachment:{front}")
        texts.append(re.sub(r"data:image/(?:png|jpeg|gif|webp);base64,[\w+/=]+", attached, text))
    text = "\n\n".join(texts) or "(A task: see the student's files.)" * part.is_task
    return replace(blank, text=printable(clip(text, _LONGEST)), pictures=pictures)
