"""How JupyterLab is set up for the course, on a laptop and on a hub."""

from pathlib import Path

_HERE = Path(__file__).parent
# With its zh/ on JUPYTER_CONFIG_PATH, JupyterLab is in Chinese. Otherwise overrides.json holds.
LANGUAGES_FOLDER = _HERE / "languages"
FLAGS = [
    "--ContentsManager.allow_hidden=True",  # so that a learner can edit .env
    "--ContentsManager.pre_save_hook=course_kit.workspace.lab.saving.forget_widgets",
    "--FileContentsManager.checkpoints_class=course_kit.workspace.lab.saving.CheckpointsWithoutKeys",
    f"--LabApp.app_settings_dir={_HERE}",  # for overrides.json
    f"--LabApp.extra_labextensions_path={_HERE / 'extensions'}",  # it saves before a cell runs
    "--LabApp.custom_css=True",
    f"--ServerApp.tornado_settings=static_custom_path={_HERE}",  # for custom.css
]
