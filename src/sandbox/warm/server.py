"""Imports a test runner once, and forks for each run.

This process is outside the walls, so it loads nothing from the project and reads no run's
request. A fork confines itself with the system calls that the supervisor sends, and then
either runs the command as a new interpreter would, or becomes a new interpreter.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from typing import Any, NoReturn

PR_SET_DUMPABLE, PR_SET_CHILD_SUBREAPER = 4, 36
SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER = 1, 8


class Guard:
    """Notes each module that is looked for, and gives up sooner than load one of the project's."""

    def __init__(self, project: str) -> None:
        self.project = os.path.join(project, "")
        self.environment = os.path.join(os.path.realpath(os.path.dirname(os.path.dirname(sys.executable))), "lib", "")
        self.names: set[str] = set()

    def forbids(self, file: str) -> bool:
        real = os.path.realpath(file)
        is_installed = real.startswith(self.environment) and self.environment.startswith(self.project)
        return real.startswith(self.project) and not is_installed

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        self.names.add(name.partition(".")[0])
        for finder in sys.meta_path:
            spec = None if finder is self else finder.find_spec(name, path)
            if spec is not None:
                if spec.has_location and self.forbids(spec.origin or ""):
                    os._exit(1)
                return spec
        return None


del sys.path[0]
_, PRELOAD_SOURCE, PROJECT, RUNNER, *LIBRARIES = sys.argv
GUARD = Guard(PROJECT)
sys.meta_path.insert(0, GUARD)
if sys.flags.no_site:
    # A trial start, to see that `site` loads nothing of the project's.
    import site

    site.main()
    sys.exit()

import atexit
import contextlib
import ctypes
import gc
import importlib
import json
import runpy
import signal
import socket
import struct
import threading
import types
from importlib.machinery import PathFinder

LIBC = ctypes.CDLL(None, use_errno=True)


def await_run() -> socket.socket:
    """Returns only in a fork, with its line to a supervisor."""
    judge = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    while True:
        _, lines, _, _ = socket.recv_fds(judge, 1, 1)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if not lines:
            os._exit(0)
        if os.fork() == 0:
            judge.close()
            return socket.socket(fileno=lines[0])
        os.close(lines[0])


def call(purpose: str, number: int, *arguments: int | bytes) -> int:
    words = [ctypes.c_ulong(word) if isinstance(word, int) else word for word in arguments]
    result: int = LIBC.syscall(ctypes.c_long(number), *words, *[None] * (5 - len(words)))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"cannot {purpose}")
    return result


def make(calls: list[dict[str, Any]], files: list[int]) -> None:
    def decode(argument: int | list[int] | None) -> int | bytes:
        if argument is None:
            return files.pop(0)
        return bytes(argument) if isinstance(argument, list) else argument

    for each in calls:
        call(each["purpose"], each["number"], *map(decode, each["arguments"]))


def install_filter(request: dict[str, Any], news: socket.socket) -> None:
    steps = b"".join(struct.pack("HBBI", *step) for step in request["filter"])
    buffer = ctypes.create_string_buffer(steps)
    program = struct.pack("HP", len(request["filter"]), ctypes.addressof(buffer))
    install = ("filter system calls", request["seccomp"], SECCOMP_SET_MODE_FILTER)
    if request["asks"]:
        # Where the kernel cannot ask the supervisor, those calls fail.
        with contextlib.suppress(OSError):
            socket.send_fds(news, [b" "], [call(*install, SECCOMP_FILTER_FLAG_NEW_LISTENER, program)])
            return
    call(*install, 0, program)


def report(news: socket.socket, message: object) -> None:
    news.sendall(json.dumps(message).encode() + b"\n")


def wait_for(command: int, news: socket.socket) -> None:
    """Reports how the command ended, and reaps orphans until the supervisor has killed the last."""
    while True:
        process, status = os.wait()
        if process == command:
            code = os.waitstatus_to_exitcode(status)
            report(news, {"Ok": {"Signalled": -code} if code < 0 else {"Exited": code}})


def enter(line: socket.socket) -> dict[str, Any]:
    """Returns only in a second fork, inside the walls. This one stays outside as its parent."""
    line.sendall(struct.pack("i", os.getpid()))
    _, files, _, _ = socket.recv_fds(line, 1, 16)
    if not files:
        os._exit(0)
    output, news = files.pop(0), socket.socket(fileno=files.pop(0))
    try:
        with line.makefile("rb") as lines:
            # Its texts are paths, arguments and variables, which Python reads in the locale's encoding.
            request: dict[str, Any] = json.loads(os.fsdecode(lines.readline()))
        with open("/proc/self/oom_score_adj", "w") as score:
            score.write("1000")
        LIBC.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        make(request["joins"], files)
        if command := os.fork():
            os.close(output)
            wait_for(command, news)
        os.setsid()
        os.dup2(output, 1)
        os.dup2(output, 2)
        make(request["calls"], files)
        LIBC.prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)
        if request["filter"]:
            install_filter(request, news)
        os.chdir(request["folder"])
    except ChildProcessError:
        line.recv(1)
        os._exit(0)
    except Exception as error:  # noqa: BLE001
        try:
            report(news, {"Err": str(error)})
        finally:
            os._exit(1)
    news.close()
    line.close()
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))
    return request


def supplied(names: set[str], folders: list[str]) -> bool:
    """Whether a new interpreter would take any of these modules from these folders."""
    present = {name.partition(".")[0] for folder in folders if os.path.isdir(folder) for name in os.listdir(folder)}
    specs = (PathFinder.find_spec(name, folders) for name in names & present)
    return any(spec and spec.has_location for spec in specs)


def start(request: dict[str, Any]) -> None:
    """Does what a new interpreter would with this command."""
    argv, env = request["argv"], dict(request["env"])
    is_module = argv[1] == "-m"
    first = os.getcwd() if is_module else os.path.dirname(os.path.realpath(argv[1]))
    listed = env["PYTHONPATH"].split(os.pathsep) if env.get("PYTHONPATH") else []
    search = list(dict.fromkeys(map(os.path.abspath, listed)))
    judges = [folder for folder in search if (folder + os.sep).startswith(tuple(request["judges"]))]
    # Runners add the usual folders of tests and sources to the path, unless those are packages.
    usual = [os.path.join(first, name) for name in ("src", "test", "tests")]
    added = [folder for folder in usual if not os.path.exists(os.path.join(folder, "__init__.py"))]
    others = [first, *added, *(folder for folder in search if folder not in judges)]
    if any(map(os.path.isfile, search)) or supplied(GUARD.names | {"sitecustomize", "usercustomize"}, others):
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execve(argv[0], argv, env)

    # Python sets this itself in the C locale.
    env |= {name: value for name, value in os.environ.items() if name == "LC_CTYPE"}
    os.environ.clear()
    os.environ.update(env)
    sys.pycache_prefix = env.get("PYTHONPYCACHEPREFIX") or None
    sys.path[:] = dict.fromkeys(search + sys.path)
    if judges:
        sys.modules.pop("sitecustomize", None)
        importlib.import_module("sitecustomize")
    sys.path.insert(0, first)
    if "tempfile" in sys.modules:
        vars(sys.modules["tempfile"])["tempdir"] = None
    if "xdist.plugin" in sys.modules:
        # Its workers get the path as it was when the plugin was imported.
        vars(sys.modules["xdist.plugin"]).get("_sys_path", [])[:] = sys.path
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    sys.orig_argv = argv
    sys.modules["__main__"] = types.ModuleType("__main__")
    if is_module:
        sys.argv[:] = ["-m", *argv[3:]]
        vars(runpy)["_run_module_as_main"](argv[2])
    else:
        sys.argv[:] = argv[1:]
        runpy.run_path(argv[1], run_name="__main__")


def finish(code: object) -> NoReturn:
    """Exits as Python does, but without freeing each object, which takes longer than a small suite."""
    if code is not None and not isinstance(code, int):
        print(code, file=sys.stderr)
    vars(threading)["_shutdown"]()
    atexit._run_exitfuncs()
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(code & 0xFF if isinstance(code, int) else int(code is not None))


# A run gets a new `__main__`, and this one must not be freed then.
THIS = sys.modules[__name__]
PRELOAD = types.ModuleType("preload")
exec(PRELOAD_SOURCE, vars(PRELOAD))  # noqa: S102
PRELOAD.preload(RUNNER, LIBRARIES)
if threading.active_count() > 1:
    sys.exit("a fork would lose a thread")
sys.meta_path.remove(GUARD)
gc.freeze()
try:
    start(enter(await_run()))
except SystemExit as leaving:
    finish(leaving.code)
finish(0)
