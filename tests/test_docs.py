"""The manual's examples run, and the solver stays light."""

import re
import subprocess
import sys
from pathlib import Path

from ugm_solver import solve

DOCS = Path(__file__).parents[1] / "docs"


def test_the_solver_example():
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", (DOCS / "solver.md").read_text("utf-8"))[1], names)
    assert names["result"].status == "optimal"


def test_the_file_example(tmp_path):
    (tmp_path / "a.dd").write_text((DOCS / "files.md").read_text("utf-8").split("```")[1])
    assert solve(tmp_path / "a.dd").energy == -2.25


def test_the_solver_loads_only_numpy():
    code = "import sys, ugm_solver; print({'torch', 'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
