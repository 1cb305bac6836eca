"""Finds keys that nobody has told the course about, in a user's files and notebooks."""

import re
from functools import cache
from pathlib import PurePath
from string import ascii_letters, digits

from .host import replaceable
from .secrets import HIDDEN

# What the programs that write credentials call their files.
_FILES = """
    id_rsa id_dsa id_ecdsa* id_ed25519* *.pem *.key *.ppk *.p8 *.p12 *.pfx *.jks *.keystore *.kdbx
    *.ovpn *.env *.env.* *.tfvars *.tfstate credentials credentials.* secrets.* client_secret*.json
    token.json kaggle.json logins.json kubeconfig _netrc pgpass.conf"""
_PASSWORD_COLUMN = re.compile(r"""(?i)\A.*[,;\t]["']?(?:login_)?password["']?(?:[,;\t]|\r?\n)""")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?!-----END)[\s\S])*+(?:-----END[A-Z ]*-----)?"
)
# Anything that could be a key, or the password in an address. The patterns say whether it is one.
_CANDIDATE = re.compile(r"(?a)(?<![\w+/.-])[\w+/.-]{16,}+={0,2}|(?<=:)[^\s:/@]{1,100}+(?=@)")
_MODEL_KEYS = (
    r"(?a)(?<![\w-])(?:sk-|gsk_|xai-|hf_|ms-|AIza)[\w-]{20,}"  # which detect-secrets lacks
)
_AS_X = bytes.maketrans(f"{ascii_letters}{digits}_+/.-".encode(), b"x" * 67)
_CONTEXT = 100  # characters


def is_file_of_credentials(name: str, start: str = "") -> bool:
    """By its name, or by its first line, as in a browser's exported passwords."""
    path = PurePath(name.lower())
    is_table = path.suffix in (".csv", ".tsv") and bool(_PASSWORD_COLUMN.match(start[:2000]))
    return is_table or any(map(path.match, _FILES.split()))


def without_keys(text: str) -> str:
    def blanked(found: re.Match[str]) -> str:
        word, start = found[0], max(0, found.start() - _CONTEXT)
        if not re.search(r"\d", word) and found.string[found.end() : found.end() + 1] != "@":
            return word
        around, at = found.string[start : found.end() + _CONTEXT][:1000], found.start() - start
        spans = (each.span() for pattern in _patterns() for each in pattern.finditer(around))
        return HIDDEN if any(a < at + len(word) and at < b for a, b in spans) else word

    text = _PRIVATE_KEY.sub(HIDDEN, text)
    # Most texts have no candidate, which this shows much sooner than the pattern would.
    has_long_word = b"x" * 16 in text.encode("ascii", "replace").translate(_AS_X)
    return _CANDIDATE.sub(blanked, text) if has_long_word or "@" in text else text


@replaceable
def key_patterns() -> list[tuple[str, int]]:
    """Those of detect-secrets, each with its flags: providers' keys, and `password = ...`."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.keyword import CONFIG_DENYLIST_REGEX_TO_GROUP

    plugins: list[type] = list(get_mapping_from_secret_type_to_class().values())
    found = [pattern for plugin in plugins for pattern in getattr(plugin, "denylist", [])]
    return [(each.pattern, each.flags) for each in [*found, *CONFIG_DENYLIST_REGEX_TO_GROUP]]


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(_MODEL_KEYS), *(re.compile(*each) for each in key_patterns())]
