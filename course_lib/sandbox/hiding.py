"""Keeps back files that lie inside a readable folder, as a wheel's solutions do among the packages.

Landlock can only grant. So a second set of rules grants all that is beside the way to those files. It is
about reading files alone, since Python must still list the folders on that way, and nono has no such right.
"""

import ctypes
import os
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

_CREATE, _ADD, _RESTRICT = 444, 445, 446  # Landlock's system calls, on every processor
_READ_FILE, _MOVE = 1 << 2, 1 << 13
_NO_NEW_PRIVILEGES = 38


def hide(hidden: Sequence[str], granted: Sequence[str]) -> None:
    secrets = [Path(each).resolve() for each in hidden]
    roots = {Path(each).resolve() for each in granted if Path(each).exists()}
    if not any(secret.is_relative_to(root) for secret in secrets for root in roots):
        return
    system = ctypes.CDLL(None, use_errno=True)

    def call(*arguments: int | bytes | None) -> int:
        given = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
        if (result := int(system.syscall(*given))) < 0:
            raise OSError(ctypes.get_errno(), "Landlock refused a rule.")
        return result

    # Where Landlock knows of moving a file between folders, every set of rules has to grant that.
    handled = _READ_FILE | _MOVE * (call(_CREATE, None, 0, 1) > 1)
    rules = call(_CREATE, struct.pack("Q", handled), 8, 0)
    for path in (each for root in roots for each in _all_but(secrets, root)):
        handle = os.open(path, getattr(os, "O_PATH", 0))
        call(
            _ADD, rules, 1, struct.pack("=Qi", handled if path.is_dir() else _READ_FILE, handle), 0
        )
        os.close(handle)
    system.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    call(_RESTRICT, rules, 0)
    os.close(rules)


def _all_but(secrets: list[Path], path: Path) -> Iterator[Path]:
    if not (below := [secret for secret in secrets if secret.is_relative_to(path)]):
        yield path
    elif path not in below:
        for child in path.iterdir():
            if (
                not child.is_symlink()
            ):  # what it leads to is granted in its own place, or not at all
                yield from _all_but(below, child)
