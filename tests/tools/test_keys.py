"""Every key here is made up as the test runs."""

import random
import string
from pathlib import Path

import pytest

from course_lib.credentials import without_keys
from course_lib.secrets import HIDDEN, redact, remember_key
from course_lib.tools import folder_tools


def made_up(length, letters=string.ascii_letters + string.digits):
    return "7" + "".join(random.Random(length).choices(letters, k=length - 1))


BODY = made_up(64)
PRIVATE = "\n".join(
    ["-----BEGIN OPENSSH PRIVATE" + " KEY-----", BODY, "-----END OPENSSH PRIVATE KEY-----"]
)
KEYS = ["sk-" + made_up(40), "ghp_" + made_up(36), "AKIA" + made_up(16, string.ascii_uppercase)]


def tools_over(files):
    Path("notes").mkdir()
    for name, text in files.items():
        Path("notes", name).write_text(text, encoding="utf-8")
    return folder_tools("notes")


def test_files_of_credentials_are_skipped_and_named(capsys):
    secret = {
        **dict.fromkeys(["id_rsa", "Server.PEM", "deploy"], PRIVATE),
        **dict.fromkeys(["prod.env", "credentials.json"], "spare key"),
        "export.csv": "name,url,username,password\nspare key,bank.example,ann,tulips",
    }
    tools = tools_over(secret | {"house.md": "The spare key is under the pot."})
    assert tools.skipped == dict.fromkeys(secret, "it holds credentials")
    assert (
        tools.call("search_files", "spare key") == "File: house.md\nThe spare key is under the pot."
    )
    assert all(tools.call("read_file", name).startswith("Error:") for name in secret)
    assert "holds credentials" in capsys.readouterr().err


@pytest.mark.parametrize("key", [*KEYS, PRIVATE])
def test_a_key_in_ordinary_text_is_blanked_and_cannot_be_searched_for(key):
    tools = tools_over({"setup.md": f"Use this:\n{key}\nand restart."})
    assert (
        tools.call("read_file", "setup.md") == f"File: setup.md\nUse this:\n{HIDDEN}\nand restart."
    )
    assert tools.call(
        "search_files", key.removeprefix("sk-")[:60] if key in KEYS else BODY
    ).startswith("Error")


def test_a_password_in_an_address_is_blanked():
    assert "tulips" not in without_keys("postgres://ann:" + "tulips@db.example/shop")


@pytest.mark.parametrize(
    "text",
    [
        "Commit 3f786850e387550fdab836ed7e6dc881de23001b of 2031-03-01T09:10:00.",
        "Order 550e8400-e29b-41d4-a716-446655440000, IBAN DE89370400440532013000",
        "api_key = os.environ['LLM_API_KEY']",
        "Write to:ann@example.org about scikit-learn-intelex-2024 and the password policy.",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert without_keys(text) == text


@pytest.mark.parametrize(
    ("key", "is_secret"), [("anything", False), ("EMPTY", False), (made_up(12), True)]
)
def test_a_word_that_stands_in_for_a_key_is_not_blanked(key, is_secret):
    remember_key(key)
    assert (key not in redact(f"Ask me {key}.")) == is_secret
