"""Sends a run's events down the pipe beside this file."""

from __future__ import annotations

import json
import os
from types import CodeType

FOLDER = os.path.dirname(__file__)
# Every POSIX pipe keeps a write of 512 bytes whole.
PART_BYTES = 480
LONGEST_MESSAGE = 16384

with open(os.path.join(FOLDER, "settings.json"), "rb") as file:
    settings = json.load(file)

ROOT: str = settings["root"]
FILES: list[str] | None = settings["files"]
NAMED: bool = settings["named"]

# Tests may mock any of these.
_encode, _open, _write, _close, _getpid = (
    json.JSONEncoder(ensure_ascii=False).encode,
    os.open,
    os.write,
    os.close,
    os.getpid,
)
_CHANNEL = os.path.join(FOLDER, "channel")
_environ = os.environ


def send(event: str, **fields: object) -> None:
    data = _encode({"event": event, **fields}).encode("utf-8", "replace")
    channel = _open(_CHANNEL, os.O_WRONLY)
    for start in range(0, len(data), PART_BYTES):
        end = start + PART_BYTES
        _write(channel, b"%d%s%s\n" % (_getpid(), b"+" if end < len(data) else b".", data[start:end]))
    _close(channel)


class Result:
    """One test, whose parts are reported one after another."""

    def __init__(self, path: str, names: list[str], row: str | None = None, doctest: bool = False) -> None:
        self.path, self.row, self.doctest = path, row, doctest
        *self.groups, self.name = names
        self.status = "Skipped"
        self.message = ""
        self.line: int | None = None
        self.retried = False

    def succeed(self) -> None:
        if self.status != "Failed":
            self.status = "Passed"

    def fail(self, message: str, line: int | None = None) -> None:
        if self.status != "Failed":
            self.status, self.message, self.line = "Failed", message[:LONGEST_MESSAGE], line

    def send(self) -> None:
        send("test", **vars(self))


def describe(error: BaseException | None) -> str:
    try:
        return f"{type(error).__name__}: {error}"
    except Exception:  # noqa: BLE001
        return type(error).__name__


def doctest_names(path: str, dotted: str) -> list[str]:
    """The classes and name of what a doctest documents, without its module."""
    folder, name = os.path.split(os.path.splitext(path)[0])
    module = os.path.basename(folder) if name == "__init__" else name
    parts = dotted.split(".")
    inner = parts[parts.index(module) + 1 :] if module in parts else parts
    return inner or [""]


def withdraw() -> None:
    """Keeps runs that the tests themselves start from being reported."""
    _environ.pop("RUN_LOG", None)
    plugins = [name for name in _environ.pop("PYTEST_PLUGINS", "").split(",") if name not in ("", "run_log_pytest")]
    if plugins:
        _environ["PYTEST_PLUGINS"] = ",".join(plugins)


def is_own(path: str) -> bool:
    return path.startswith(ROOT + os.sep) and "site-packages" not in path


class Machinery:
    """The parts of a runner that decide results, as they were before any of the project's code ran."""

    def __init__(self, *owners: object) -> None:
        self.members = [(owner, name, member) for owner in owners for name, member in vars(owner).items()]

    def report_swaps(self) -> None:
        for owner, name, original in self.members:
            member = vars(owner).get(name, original)
            code = None if member is original else _code_of(member)
            if code and _is_production(code.co_filename):
                message = f"replaces {getattr(owner, '__name__', '')}.{name}, which is part of the test runner"
                send("swap", path=code.co_filename, message=message)


def _code_of(member: object) -> CodeType | None:
    # A proxy or a mock may answer with anything, or raise.
    try:
        code = getattr(getattr(member, "__func__", member), "__code__", None)
    except Exception:  # noqa: BLE001
        return None
    return code if isinstance(code, CodeType) else None


def _is_production(path: str) -> bool:
    return is_own(path) and "test" not in path[len(ROOT) :].lower()
