"""The work that every run would do alike, done once before the first fork."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import os
import sys
import types
from pathlib import Path
from typing import Any

# Plugins that read nothing of a run's while they are imported.
PLUGINS = {"anyio", "platformdirs", "pytest_asyncio", "pytest_cov", "pytest_mock", "pytest_timeout", "xdist"}

# What these import only once they are in use.
IMPORTED_LATE = {
    "pytest": ["_pytest._argcomplete", "encodings.unicode_escape", "faulthandler", "pdb", "readline", "tomllib"],
    "fastapi": ["pydantic.v1"],
    "fastapi.testclient": ["anyio._backends._asyncio"],
}


def preload(runner: str, libraries: list[str]) -> None:
    importlib.import_module(runner)
    if runner == "pytest":
        preload_plugins()
        remember_distributions()
        configure_ahead()
    late = [module for name in [runner, *libraries] for module in IMPORTED_LATE.get(name, ())]
    for library in libraries + late:
        # A run that needs one that does not load meets the same error for itself.
        with contextlib.suppress(Exception):
            importlib.import_module(library)
    if libraries or runner == "pytest":
        # pytest calls this to explain a failure. The first call resolves the path of every loaded module.
        inspect.getmodule(compile("", "<nowhere>", "exec"))


def preload_plugins() -> None:
    from importlib import metadata

    for name in importlib.import_module("_pytest.config").default_plugins:
        list_only_hooks_and_fixtures(importlib.import_module(f"_pytest.{name}"))
    for entry in metadata.entry_points(group="pytest11"):
        if entry.module.partition(".")[0] in PLUGINS:
            importlib.import_module(entry.module)
        if entry.module == "xdist.plugin":
            importlib.import_module("xdist.newhooks")
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in PLUGINS:
            # Or pytest warns that it is too late to rewrite the plugin's own assertions.
            module.__doc__ = f"{module.__doc__} PYTEST_DONT_REWRITE"


def list_only_hooks_and_fixtures(plugin: types.ModuleType) -> None:
    """Searching every name in its own plugins for these takes pytest a third of a small run."""
    marks = ("pytest_impl", "_pytestfixturefunction", "_fixture_function_marker")
    members = vars(plugin)
    names = [name for name in members if name.startswith("pytest") or any(hasattr(members[name], it) for it in marks)]
    members["__dir__"] = lambda: names


def configure_ahead() -> None:
    """Registers pytest's own plugins and their options, which is the same in each run that switches none off."""
    module = importlib.import_module("_pytest.config")
    make_config = module.get_config
    # Usage errors name the program.
    sys.argv[:] = ["pytest"]
    unused = [make_config()]

    def get_config(args: list[str] | None = None, plugins: object = None, **options: Any) -> object:
        names_plugins = plugins or any(str(arg).startswith("-p") for arg in args or ())
        if names_plugins or not unused or os.environ.keys() & {"PYTEST_DEBUG", "TOX_ENV_DIR"}:
            return make_config(args, plugins, **options)
        config = unused.pop()
        config.invocation_params = config.InvocationParams(args=args or (), plugins=plugins, dir=Path.cwd())
        return config

    vars(module)["get_config"] = get_config


def remember_distributions() -> None:
    """Reads, once, the records of installed packages that pytest goes through in each run."""
    from importlib import metadata

    def remember(field: str, distributions: list[metadata.Distribution]) -> None:
        read = getattr(metadata.PathDistribution, field).fget
        known = {str(vars(each).get("_path")): read(each) for each in distributions}

        def recall(each: metadata.Distribution) -> object:
            path = str(vars(each)["_path"])
            return known[path] if path in known else read(each)

        setattr(metadata.PathDistribution, field, property(recall))

    installed = list(metadata.distributions())
    remember("entry_points", installed)
    plugins = [each for each in installed if any(entry.group == "pytest11" for entry in each.entry_points)]
    remember("files", plugins)
    remember("metadata", plugins)
