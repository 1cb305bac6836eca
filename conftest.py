"""Under pytest and nbval, notebooks run on the mock, so that a test never spends your money."""

import os

import pytest

collect_ignore = ["notebooks/my_project"]  # its test fails, for lesson 14's agent to fix


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--live", action="store_true", help="run lessons on the configured model")


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("--live"):
        os.environ["COURSE_FORCE_MOCK"] = "1"  # kernels inherit it, and get_llm() obeys it


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    if not os.environ.get("COURSE_DATA_URL"):
        reason = (
            "it needs public data, and tests never download: set COURSE_DATA_URL (docs/data.md)"
        )
        for item in items:
            if item.path.name.startswith("lab_") or item.path.name == "test_public_data.py":
                item.add_marker(pytest.mark.skip(reason=reason))
