"""The manual's examples run, and its map of the code holds."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

from ugm_solver import solve

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
CORE = (DOCS / "code.md").read_text("utf-8").split("\n## ")[1]
SECTIONS = (DOCS / "other-libraries.md").read_text("utf-8").split("\n## ")[1:]


def test_the_solver_example():
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", (DOCS / "solver.md").read_text("utf-8"))[1], names)
    assert names["result"].status == "optimal"


@pytest.mark.parametrize("section", SECTIONS, ids=lambda text: text.split("\n")[0])
def test_coming_from_other_libraries(section):
    """Each example asserts its own result."""
    (code,) = re.findall(r"(?s)```python\n(.*?)```", section)
    if "import torch" in code:
        pytest.importorskip("torch")
    assert "\nassert " in code
    exec(code, {})


def test_the_page_on_several_graphs():
    names = {}
    for code in re.findall(
        r"(?s)```python\n(.*?)```", (DOCS / "several-graphs.md").read_text("utf-8")
    ):
        assert "\nassert " in code
        exec(code, names)


def follow(page, capsys):
    """Its examples build on each other, and print what the page shows."""
    text, names = page.read_text("utf-8"), {}
    examples = re.findall(r"(?s)```python\n(.*?)```(?:\s*```text\n(.*?)```)?", text)
    assert examples
    for code, shown in examples:
        exec(code, names)
        assert capsys.readouterr().out == shown


def test_the_readme(capsys):
    follow(ROOT / "README.md", capsys)
    (name,) = re.findall(r"python -m ugm_solver (\S+)", (ROOT / "README.md").read_text("utf-8"))
    assert solve(ROOT / name).status == "optimal"


def test_the_page_on_alternatives(capsys):
    follow(DOCS / "alternatives.md", capsys)


def test_the_connectome_example(capsys):
    follow(DOCS / "networks.md", capsys)


def test_the_page_on_collections(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    follow(DOCS / "collections.md", capsys)


def test_the_page_on_point_sets(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    follow(DOCS / "points.md", capsys)


def test_the_edit_distance_page(tmp_path, monkeypatch, capsys):
    for package in "rdkit", "torch_geometric":
        pytest.importorskip(package)
    monkeypatch.chdir(tmp_path)
    follow(DOCS / "edit-distance.md", capsys)
    assert (tmp_path / "matched.png").stat().st_size


def test_the_page_on_molecules(tmp_path, monkeypatch, capsys):
    pytest.importorskip("rdkit")
    monkeypatch.chdir(tmp_path)
    follow(DOCS / "molecules.md", capsys)
    assert (tmp_path / "edits.png").stat().st_size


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


def test_the_page_on_subgraphs(capsys):
    follow(DOCS / "subgraphs.md", capsys)
