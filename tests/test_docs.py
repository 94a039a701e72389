"""The manual's examples run, and its map of the code holds."""

import re
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from manual import follow, picture_of
from ugm_solver import solve

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
CORE = (DOCS / "code.md").read_text("utf-8").split("\n## ")[1]
# Each page whose examples run by themselves, with the optional packages that they need.
PAGES = {
    "../README": ["networkx"],
    "tutorials/vision-costs": ["matplotlib"],
    "tutorials/molecules": ["rdkit", "matplotlib"],
    "tutorials/networks": ["networkx", "matplotlib"],
    "tutorials/point-sets": ["matplotlib"],
    "solver": [],
    "alternatives": [],
    "proofs": [],
    "edit-distance": ["rdkit", "torch_geometric"],
    "subgraphs": ["networkx"],
    "collections": ["networkx"],
    "molecules": ["rdkit"],
    "networks": [],
    "several-graphs": [],
    "command-line": ["rdkit"],
    "other-libraries": ["torch"],
    "how-it-works": [],
}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_prints_what_it_shows(name, tmp_path, monkeypatch):
    for package in PAGES[name]:
        pytest.importorskip(package)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    follow(page := DOCS / f"{name}.md")
    if name.startswith("tutorials"):
        assert (tmp_path / picture_of(page)).stat().st_size


def test_a_wrong_page_is_noticed(tmp_path):
    (tmp_path / "page.md").write_text("```python\nprint(12)\n```\n```text\n1\n```")
    with pytest.raises(AssertionError, match="12"):
        follow(tmp_path / "page.md")


def test_the_readmes_command():
    (name,) = re.findall(r"python -m ugm_solver (\S+)", (ROOT / "README.md").read_text("utf-8"))
    assert solve(ROOT / name).status == "optimal"


def included_folders(folder):
    paths = list((ROOT / "cpp" / folder).rglob("*pp"))
    assert paths, folder
    return {
        used for path in paths for used in re.findall(r'#include "(\w+)/', path.read_text("utf-8"))
    }


def test_dependencies_run_one_way():
    order = re.findall(r"(?m)^\| `(\w+)/`", CORE)
    assert sorted(order) == sorted({path.parent.name for path in ROOT.glob("cpp/*/*")})
    for k, folder in enumerate(order):
        assert included_folders(folder) <= set(order[: k + 1]), folder


def test_the_search_and_the_engines_stand_apart():
    engines = set(re.findall(r"(?m)^\| `(\w+)/` \| An engine", CORE))
    assert engines >= {path.parent.name for path in ROOT.glob("cpp/*/engine.hpp")} > set()
    for engine in engines:
        assert included_folders(engine) & engines == {engine}
    names = "|".join(rf"(?<![a-z])k?{engine.replace('_', '.?')}" for engine in engines)
    search = "".join(path.read_text("utf-8") for path in ROOT.glob("cpp/search/*pp"))
    assert search
    assert not re.findall(names, search, re.IGNORECASE)


def test_the_map_names_files_that_exist():
    names = re.findall(r"`(\w+/\w+)`", CORE)
    assert names
    assert not [name for name in names if not any(ROOT.glob(f"cpp/{name}.?pp"))]


@pytest.mark.parametrize("package", ["python/ugm_solver", "ugm"])
def test_imports_run_one_way(package):
    section = (DOCS / "code.md").read_text("utf-8").split(f"`{package}/`\n")[1].split("\n## ")[0]
    rows = re.findall(r"(?m)^\| (`.*?) \|", section)
    level = {name: k for k, row in enumerate(rows) for name in re.findall(r"\w+", row)}
    folder = Path(find_spec(Path(package).name).origin).parent
    paths = list(folder.rglob("*.py"))
    assert paths
    for path in paths:
        parts = path.relative_to(folder).with_suffix("").parts
        imports = re.findall(rf"from \.{{{len(parts)}}}(\w+)", path.read_text("utf-8"))
        for used in set(imports) - {"_core"} if parts != ("__init__",) else ():
            assert level[used] <= level[parts[0]], (path, used)


def test_the_file_example(tmp_path):
    (tmp_path / "a.dd").write_text((DOCS / "files.md").read_text("utf-8").split("```")[1])
    assert solve(tmp_path / "a.dd").energy == -2.25


def test_the_cpp_example_is_the_one_that_ci_builds():
    shown = re.search(r"(?s)```cpp\n(.*?)```", (DOCS / "install.md").read_text("utf-8"))[1]
    assert shown == (ROOT / "examples/cpp/main.cpp").read_text("utf-8")
