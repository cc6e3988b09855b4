"""Makes every Python of a run import the tree's own source, and starts the runner's reporter."""

from __future__ import annotations

import contextlib
import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from types import CodeType

import run_log


def put_source_before_installed_copies() -> None:
    installed = next((at for at, path in enumerate(sys.path) if path.endswith("-packages")), len(sys.path))
    sys.path[installed:installed] = [os.path.join(run_log.ROOT, folder) for folder in run_log.settings["sources"]]


def ignore_own_bytecode() -> None:
    """Bytecode is trusted by its source's time and size, or not checked at all."""
    cached = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        if run_log.is_own(self.path):
            return self.source_to_code(self.get_data(self.path), self.path)
        return cached(self, fullname)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def run_the_next_sitecustomize() -> None:
    spec = PathFinder.find_spec(__name__, [path for path in sys.path if path != run_log.FOLDER])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


ignore_own_bytecode()
# The project is not on the path yet, so no file of its own can stand in for the runner.
if "RUN_LOG" in os.environ:
    with contextlib.suppress(ImportError):
        __import__(os.environ["RUN_LOG"])
put_source_before_installed_copies()
run_the_next_sitecustomize()
