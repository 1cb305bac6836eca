import shutil
from pathlib import Path

import pytest

RELEASES = ["b7cde70"]


@pytest.fixture(params=RELEASES)
def released(request, tmp_path):
    """A folder with all that pin.py kept of one release."""
    archive = Path(__file__).with_name(f"{request.param}.tar.xz")
    shutil.unpack_archive(archive, tmp_path / "released", filter="data")
    return tmp_path / "released"
