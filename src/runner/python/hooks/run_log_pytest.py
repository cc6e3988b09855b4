"""A pytest plugin that selects files and reports results. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import unittest
from collections.abc import Generator
from pathlib import Path
from types import CodeType
from typing import Any

import _pytest.python
import _pytest.runner
import pytest
import run_log
from _pytest._code.code import TracebackEntry
from _pytest.assertion import rewrite
from _pytest.config import ConftestImportFailure
from _pytest.reports import BaseReport, TestReport

MACHINERY = run_log.Machinery(
    BaseReport, TestReport, _pytest.runner, _pytest.runner.CallInfo, _pytest.python, pytest.Function, unittest.TestCase
)
SELECTED = {Path(file) for file in run_log.FILES or ()}
ON_THE_WAY = {folder for file in SELECTED for folder in file.parents}
read_cached = rewrite._read_pyc
describe_failure = pytest.Item._repr_failure_py


def read_unless_own(source: Path, *rest: Any) -> CodeType | None:
    return None if run_log.is_own(str(source)) else read_cached(source, *rest)


def describe_without_source(item: pytest.Item, *given: Any, **named: Any) -> Any:
    """To quote a frame's source, pytest parses its whole file for each failure. No quote is reported."""
    getsource = TracebackEntry.getsource
    TracebackEntry.getsource = lambda *_: None  # type: ignore[method-assign]
    try:
        return describe_failure(item, *given, **named)
    finally:
        TracebackEntry.getsource = getsource  # type: ignore[method-assign]


rewrite._read_pyc = read_unless_own  # type: ignore[assignment]
# A hook around each report would slow the tests that pass too.
pytest.Item._repr_failure_py = describe_without_source  # type: ignore[method-assign, assignment]


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    if SELECTED:
        early_config.known_args_namespace.cov_source = []
    outcome = yield
    failure = outcome.excinfo and outcome.excinfo[1]
    if isinstance(failure, ConftestImportFailure):
        run_log.send("problem", path=str(failure.path), message=run_log.describe(failure.__cause__))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, None, None]:
    options = vars(config.option)
    options.update(continue_on_collection_errors=True, lf=False, failedfirst=False, stepwise=False)
    options.update(update_snapshots=False, snapshot_update=False)
    if SELECTED:
        options.update(maxfail=0, numprocesses=0, dist="no", tx=[])
    if run_log.NAMED and run_log.FILES:
        config.args = run_log.FILES
    yield


def pytest_configure(config: pytest.Config) -> None:
    # The workers of pytest-xdist pass their reports on to the main process.
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config))


@pytest.hookimpl(tryfirst=True)
def pytest_collection() -> None:
    run_log.withdraw()


def ignores(path: Path) -> bool | None:
    wanted = path in SELECTED or path in ON_THE_WAY or path.name == "__init__.py"
    return None if wanted or not SELECTED else True


# pytest 7 renamed the argument.
pytest_ignore_collect = pytest.hookimpl(tryfirst=True)(
    (lambda collection_path: ignores(collection_path))
    if hasattr(pytest, "version_tuple")
    else (lambda path: ignores(Path(path)))
)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    if SELECTED:
        items[:] = [item for item in items if Path(getattr(item, "path", None) or item.fspath) in SELECTED]


def pytest_sessionfinish() -> None:
    MACHINERY.report_swaps()


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.paths: dict[str, str] = {}
        self.running: dict[str, run_log.Result] = {}
        self.to_be_retried: set[str] = set()
        self.interrupted = False
        run_log.send("start")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        path = self.path_of(report)
        if report.failed and (not SELECTED or Path(path) in SELECTED | ON_THE_WAY):
            lines = report.longreprtext.splitlines()
            error = [line[1:].strip() for line in lines if line.startswith("E ")]
            run_log.send("problem", path=path, message="\n".join([*error[-1:], *lines]))

    def pytest_runtest_logreport(self, report: TestReport) -> None:
        test, when, outcome = report.nodeid, report.when, report.outcome
        if when == "setup":
            self.to_be_retried.discard(test)
        if str(outcome) == "rerun":
            self.to_be_retried.add(test)
        result = self.running.get(test) or self.running.setdefault(test, self.result_for(report))
        if test in self.to_be_retried:
            result.retried = True
            return
        if outcome == "failed":
            result.fail(*explain(report, result.path))
        # A subtest's report has a context.
        elif outcome == "passed" and when == "call" and not hasattr(report, "context"):
            result.succeed()
        if when not in ("setup", "call"):
            self.running.pop(test).send()

    def pytest_internalerror(self, excrepr: object) -> None:
        run_log.send("problem", path=None, message=str(excrepr))

    def pytest_keyboard_interrupt(self) -> None:
        self.interrupted = True

    def pytest_unconfigure(self) -> None:
        self.send_coverage()
        if not self.interrupted:
            run_log.send("end")

    def path_of(self, report: BaseReport) -> str:
        file = report.nodeid.partition("::")[0]
        if file not in self.paths:
            self.paths[file] = os.path.normpath(os.path.join(self.config.rootpath, file))
        return self.paths[file]

    def result_for(self, report: TestReport) -> run_log.Result:
        path = self.path_of(report)
        title, bracket, row = report.nodeid.partition("::")[2].partition("[")
        if report.location[2].startswith("[doctest]"):
            return run_log.Result(path, run_log.doctest_names(path, title), doctest=True)
        # pytest-xdist appends `@group`.
        return run_log.Result(path, title.partition("@")[0].split("::"), row.rpartition("]")[0] if bracket else None)

    def send_coverage(self) -> None:
        controller = getattr(self.config.pluginmanager.get_plugin("_cov"), "cov_controller", None)
        if controller and controller.cov:
            for path in controller.cov.get_data().measured_files():
                if run_log.is_own(path) and path.endswith(".py") and os.path.exists(path):
                    run_log.send("coverage", path=path, missed=controller.cov.analysis2(path)[3])


def explain(report: TestReport, path: str) -> tuple[str, int | None]:
    """A failure's assertion followed by its trace, and its line in the test's own file."""
    crash = getattr(report.longrepr, "reprcrash", None)
    if not crash:
        return report.longreprtext, None
    entries = getattr(getattr(report.longrepr, "reprtraceback", None), "reprentries", [])
    frames = [entry.reprfileloc for entry in entries if getattr(entry, "reprfileloc", None)] or [crash]
    own = [frame.lineno for frame in frames if os.path.basename(frame.path) == os.path.basename(path)]
    trace = [f"    at {frame.path}:{frame.lineno}" for frame in reversed(frames)]
    return "\n".join([crash.message, *trace]), own[-1] if own else None
