"""Runs code in Monty, where the system cannot confine a process.

Monty is a Python interpreter with no way to files, sockets or processes but those it is handed.
It has most of the language, and only part of the standard library.
"""

from pathlib import Path

from .process import MB, Limits, Outcome, outcome_of, timed_out

_FOLDER = "/work"


class _Flood(Exception):
    """The code has printed more than it may."""


def run_in_interpreter(script: Path, limits: Limits) -> Outcome:
    import pydantic_monty as monty

    output, status, exceeded = bytearray(), 1, None

    def keep(stream: str, text: str) -> None:
        output.extend(text.encode("utf-8", "replace")[: limits.output_bytes + 1 - len(output)])
        if len(output) > limits.output_bytes:
            raise _Flood

    mount = monty.MountDir(
        host_path=script.parent,
        virtual_path=_FOLDER,
        mode="read-write",
        write_bytes_limit=limits.folder_bytes,
    )
    bounds: monty.ResourceLimits = {
        "max_feed_duration_secs": limits.seconds,
        "max_total_sleep_secs": limits.seconds,
        "max_memory": limits.memory_bytes,
    }
    try:
        with (
            mount,
            monty.Monty(max_processes=1) as pool,
            pool.checkout(limits=bounds, assert_message_annotations=False) as session,
        ):
            source = script.read_text(encoding="utf-8")
            session.feed_run(source, print_callback=keep, mount=mount, cwd=_FOLDER)
        status = 0
    except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
        if isinstance(cause := error.exception(), TimeoutError) and "limit" in str(cause):
            exceeded = timed_out(limits)
        elif isinstance(cause, MemoryError):
            exceeded = f"The code used too much memory: over {limits.memory_bytes // MB:,} MB."
        else:
            shown = error.display().replace("<python-input-0>", script.name)
            output += f"{shown}\n".encode("utf-8", "replace")
    except monty.MontyCrashedError as error:
        exceeded = timed_out(limits) if error.timed_out else "The code crashed the interpreter."
    return outcome_of(bytes(output), status, exceeded, limits)
