"""Every public name is in the reference, and documents its arguments, result and errors."""

import dataclasses
import inspect
import re
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

PAGES = (Path(__file__).parents[1] / "docs/reference").glob("*.md")
LISTED = re.findall(r"(?m)^::: (\S+)", "".join(page.read_text("utf-8") for page in PAGES))
# These take arguments, and refuse none.
INFALLIBLE = {
    "Transform.identity",
    "Match.between",
    "Dataset.split",
    "Dataset.named_up_to",
    "Landmarks.numbered_as",
}


@pytest.fixture(params=["ugm_solver", "ugm", "ugm.data"])
def package(request):
    if request.param != "ugm_solver":
        pytest.importorskip("torch")
    return import_module(request.param)


def entries(thing, *titles):
    """The names that these sections of its docstring describe."""
    sections = re.findall(rf"(?m)^(?:{'|'.join(titles)}):\n((?:    .*\n?)+)", inspect.getdoc(thing))
    return set(re.findall(r"(?m)^    \**(\w+): \S", "".join(sections)))


def arguments(package, thing):
    """Those that it describes, and those of the function that it refers to for the others."""
    own = entries(thing, "Args", "Keyword Args")
    other = re.search(r"arguments\s+are\s+those\s+of\s+`([\w.]+)`", inspect.getdoc(thing))
    return own | arguments(package, reduce(getattr, other[1].split("."), package)) if other else own


def faults_of_call(package, name, thing):
    signature, text = inspect.signature(thing), inspect.getdoc(thing)
    taken = set(signature.parameters) - {"self"}
    yield from (f"{name} lacks {each}" for each in taken - arguments(package, thing))
    yield from (f"{name} takes no {each}" for each in entries(thing, "Args") - taken)
    if signature.return_annotation is not None and "\nReturns:\n" not in text:
        yield f"{name} lacks its result"
    if taken and name not in INFALLIBLE and not entries(thing, "Raises"):
        yield f"{name} lacks its errors"


def faults_of_class(package, name, thing):
    if dataclasses.is_dataclass(thing) or issubclass(thing, tuple):
        fields = {each for each in inspect.get_annotations(thing) if each[0] != "_"}
        yield from (f"{name}: {each}" for each in fields ^ entries(thing, "Attributes"))
    elif "__init__" in vars(thing) and "Make one with" not in thing.__doc__:
        yield from faults_of_call(package, name, thing)
    for own, member in vars(thing).items():
        is_code = inspect.isfunction(member) or isinstance(member, property | classmethod)
        if is_code and (own[0] != "_" or own == "__call__"):
            yield from faults(package, f"{name}.{own}", getattr(thing, own))


def faults(package, name, thing):
    if not thing.__doc__ or thing.__doc__.startswith(f"{name}("):  # as a dataclass makes it up
        yield f"{name} has no docstring"
    elif inspect.isclass(thing):
        yield from faults_of_class(package, name, thing)
    elif inspect.isroutine(thing):
        yield from faults_of_call(package, name, thing)


def test_every_public_name_is_listed_once(package):
    listed = [name for name in LISTED if name.rpartition(".")[0] == package.__name__]
    assert sorted(listed) == sorted(f"{package.__name__}.{name}" for name in package.__all__)


def test_every_public_name_is_documented(package):
    names = set(package.__all__) - {"Sample", "LOADERS"}  # an alias and a dictionary
    assert not [each for name in names for each in faults(package, name, getattr(package, name))]


def test_a_gap_is_noticed():
    def add(a, b) -> int:
        """Adds.

        Args:
            a: One number.
            c: Another.
        """

    assert list(faults(None, "add", add)) == [
        "add lacks b",
        "add takes no c",
        "add lacks its result",
        "add lacks its errors",
    ]
