"""Holds a package to the names, parameters and flags in a release's surface.json."""

import inspect
import json
import re
from contextlib import redirect_stdout
from functools import reduce
from importlib import import_module
from io import StringIO

import pytest


def _recorded(release, section, package):
    entries = json.loads((release / "surface.json").read_bytes())[section]
    own = {name: entry for name, entry in entries.items() if name.split(".")[0] == package}
    assert own
    return own


def broken_calls(function, recorded):
    """The parameters by which a call to the recorded signature would fail or change its meaning."""
    now = inspect.signature(function).parameters
    kept = set()
    for position, (name, kind, optional) in enumerate(recorded):
        kind, found = getattr(inspect.Parameter, kind), now.get(name)
        if kind == inspect.Parameter.VAR_KEYWORD:  # callers cannot see its name
            found = next((each for each in now.values() if each.kind == kind), None)
        moved = found and kind < found.VAR_POSITIONAL and list(now).index(name) != position
        if not found or found.kind != kind or moved or (optional and found.default is found.empty):
            yield name
        kept.add(found and found.name)
    for name, new in now.items():
        variadic = new.kind in (new.VAR_POSITIONAL, new.VAR_KEYWORD)
        if name not in kept and new.default is new.empty and not variadic:
            yield name


def check_names(release, package):
    module = import_module(package)
    for name, parameters in _recorded(release, "names", package).items():
        path = name.split(".")[1:]
        assert path[0] in module.__all__
        found = reduce(getattr, path, module)
        if parameters is not None:
            assert not list(broken_calls(found, parameters)), name


def check_flags(release, package):
    for command, flags in _recorded(release, "flags", package).items():
        module = import_module(command if "." in command else f"{command}.__main__")
        with redirect_stdout(StringIO()) as text, pytest.raises(SystemExit, match="0"):
            module.main(["--help"])
        offered = re.findall(r"(?m)(?:^  |, )(--[\w-]+)", text.getvalue())
        assert set(flags) <= set(offered), command
