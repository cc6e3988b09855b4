"""Makes any runner of unittest's suites select files and report results."""

from __future__ import annotations

import os
import sys
import traceback
import unittest
from collections.abc import Iterator
from typing import Any

import run_log

MACHINERY = run_log.Machinery(unittest.TestCase, unittest.TestResult, unittest.TestSuite, unittest.case._Outcome)  # type: ignore[attr-defined]
plain_call = unittest.BaseTestSuite.__call__
plain_match = unittest.TestLoader._match_path


def match_path(loader: unittest.TestLoader, path: str, full_path: str, pattern: str) -> bool:
    selected = full_path in (run_log.FILES or ())
    return selected and (run_log.NAMED or plain_match(loader, path, full_path, pattern))


def cases(suite: object) -> Iterator[Any]:
    if isinstance(suite, unittest.TestSuite):
        for member in suite:
            yield from cases(member)
    else:
        yield suite


def is_unloaded(case: Any) -> bool:
    """Whether this is what the loader puts in place of a module that failed or skipped itself."""
    return type(case).__module__ == "unittest.loader"


def path_of(case: Any) -> str:
    if is_unloaded(case):
        tail = case._testMethodName.replace(".", os.sep) + ".py"
        places = (os.path.abspath(os.path.join(folder, tail)) for folder in sys.path)
        return next(filter(os.path.exists, places), "")
    doctest = getattr(case, "_dt_test", None)
    path = doctest.filename if doctest else getattr(sys.modules.get(type(case).__module__), "__file__", None)
    return os.path.abspath(path) if path else ""


def load(path: str) -> unittest.TestSuite:
    """Loads a file that discovery does not reach, as part of the package that it is in."""
    top = os.path.dirname(path)
    while os.path.exists(os.path.join(top, "__init__.py")):
        top = os.path.dirname(top)
    return unittest.TestLoader().discover(os.path.dirname(path), os.path.basename(path), top)


def select(suite: object, files: list[str]) -> unittest.TestSuite:
    found = [(path_of(case), case) for case in cases(suite)]
    missed = set(files) - {path for path, _ in found} if run_log.NAMED else set()
    found += [(path, case) for path in sorted(missed) for case in cases(load(path)) if path_of(case) in (path, "")]
    return unittest.TestSuite(case for path, case in found if path in files or not path)


def explain(error: Any, path: str) -> tuple[str, int | None]:
    """A failure's assertion followed by its trace, and its line in the test's own file."""
    kind, value, trace = error
    frames = [frame for frame in traceback.extract_tb(trace) if run_log.is_own(frame.filename)]
    own = [frame.lineno for frame in frames if frame.filename == path]
    summary = "".join(traceback.format_exception_only(kind, value))
    return summary + "".join(f"    at {f.filename}:{f.lineno}\n" for f in reversed(frames)), own[-1] if own else None


class Reporter:
    """Listens to the calls that a `TestResult` gets."""

    def __init__(self) -> None:
        self.running: dict[int, run_log.Result] = {}

    def result_for(self, case: Any) -> run_log.Result:
        if id(case) not in self.running:
            path, doctest = path_of(case), getattr(case, "_dt_test", None)
            names = (
                run_log.doctest_names(path, doctest.name) if doctest else [type(case).__name__, case._testMethodName]
            )
            self.running[id(case)] = run_log.Result(path, names, doctest=bool(doctest))
        return self.running[id(case)]

    def addSuccess(self, case: Any) -> None:
        self.result_for(case).succeed()

    def addUnexpectedSuccess(self, case: Any) -> None:
        self.result_for(case).fail("passed, though it is marked as an expected failure")

    def addFailure(self, case: Any, error: Any) -> None:
        if not isinstance(case, unittest.TestCase):
            run_log.send("problem", path=None, message=f"{case}: {explain(error, '')[0]}")
        elif is_unloaded(case):
            cause = str(error[1]).strip().splitlines()[-1]
            run_log.send("problem", path=path_of(case) or None, message=f"{cause}\n{error[1]}")
        else:
            self.result_for(case).fail(*explain(error, path_of(case)))

    addError = addFailure

    def addSubTest(self, case: Any, _subtest: Any, error: Any) -> None:
        if error:
            self.addFailure(case, error)

    def stopTest(self, case: Any) -> None:
        if not is_unloaded(case):
            self.result_for(case).send()
        self.running.pop(id(case), None)

    def listen(self, result: unittest.TestResult, name: str) -> None:
        ours, theirs = getattr(self, name), getattr(result, name)

        def both(*arguments: Any) -> None:
            ours(*arguments)
            theirs(*arguments)

        setattr(result, name, both)


def run_outermost(suite: unittest.BaseTestSuite, result: Any) -> Any:
    # The suites inside it, and any that the tests run themselves, are plain ones.
    unittest.BaseTestSuite.__call__ = plain_call  # type: ignore[method-assign]
    run_log.withdraw()
    run_log.send("start")
    if run_log.FILES:
        suite, result.failfast = select(suite, run_log.FILES), False
    unittest.TestLoader._match_path = plain_match  # type: ignore[method-assign]
    reporter = Reporter()
    for name in ("addSuccess", "addUnexpectedSuccess", "addFailure", "addError", "addSubTest", "stopTest"):
        reporter.listen(result, name)
    suite(result)
    MACHINERY.report_swaps()
    run_log.send("end")
    return result


unittest.BaseTestSuite.__call__ = run_outermost  # type: ignore[method-assign, assignment]
if run_log.FILES:
    unittest.TestLoader._match_path = match_path  # type: ignore[method-assign, assignment]
