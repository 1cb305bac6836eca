"""What the site's JupyterLite says of its own: its buttons, its dialogs and its README."""

from course_lib.language import tr


def words() -> dict[str, str]:
    return {
        "yourWork": tr("Your work"),
        "save": tr("Save my work"),
        "bring": tr("Bring it back"),
        "wait": tr("One moment..."),
        "neverSaved": tr("Your work is kept in this browser only"),
        "lastSaved": tr("Last saved as a file: {when}", when="{when}"),
        "notUpdated": tr(
            "Your notebooks could not be brought up to date, and are as you left them."
        ),
        "stillRunning": tr("The cell has not stopped"),
        "restartAdvice": tr(
            "A restart ends it. Your notebook is saved, but its variables will be gone."
        ),
        "restart": tr("Restart"),
        "goOn": tr("Keep waiting"),
    }


def read_me() -> str:
    paragraphs = [
        tr("# The course in your browser"),
        tr(
            "The lessons are in `notebooks`, and their exercises in `exercises`. Python runs inside "
            "this page, and your work is sent nowhere."
        ),
        tr("## Where your work is kept"),
        tr(
            "In this browser's storage for this address, on this computer. It is saved every few "
            "seconds, and before a cell runs. **It is lost if you clear the site's data or close a "
            "private window**, and Safari may clear it after seven days without a visit."
        ),
        tr(
            "So press **Save my work**, at the top, at the end of each day. It downloads one zip. "
            "**Bring it back** adds that to the work in any browser. For the installed course, run "
            "`python3 run.py start --restore FILE`."
        ),
        tr(
            "When the course is updated, or you change its language, you get the current text with "
            "your answers in it. Your earlier files are kept whole, in `earlier-work`."
        ),
        tr("## Your progress, and handing in"),
        "```python\nfrom course_kit import hand_in, progress\n\nprogress()\n```",
        tr('`hand_in(name="Your Name")` downloads one zip of your answers, for your teacher.'),
        tr("## A real model"),
        "```python\nfrom course_lib import ask_for_model\n\nllm = ask_for_model()\n```",
        tr(
            "Run this in a notebook, in place of making a `.env` file. It asks for the model, its "
            "address and your key, and `get_llm()` then gives that model in this notebook. The key "
            "is never saved, so you type it again after a reload. The model's server has to allow "
            "calls from a web page: for Ollama, set `OLLAMA_ORIGINS` to this site's address."
        ),
        tr("## If a cell never ends"),
        tr("Press the ■ button. If the cell does not stop, the page offers to restart Python."),
    ]
    return "\n\n".join(paragraphs) + "\n"
