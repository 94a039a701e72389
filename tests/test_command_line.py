import json
import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib.image
import pytest

from problems import hard_problem
from ugm_solver import Problem
from ugm_solver.__main__ import main


@pytest.fixture
def small(tmp_path):
    path = tmp_path / "_small $\\x$.dd"
    Problem([[4, 1], [2, 6]]).write(path)
    return str(path)


@pytest.mark.parametrize("method", ["AMP", "two-sided"])
def test_text(small, capsys, method):
    assert main([small, "--method", method, "--threads", "2"]) == 0
    first, second = capsys.readouterr().out.splitlines()
    assert first.startswith(f"{small}: optimal  energy 3  bound 3  gap 0")
    assert second == "labels: 1 0"


def test_json_goes_on_after_a_bad_file(small, capsys):
    assert main([small, "missing.dd", small, "--json"]) == 1
    out, err = capsys.readouterr()
    rows = [json.loads(line, parse_constant=pytest.fail) for line in out.splitlines()]
    assert [(row["file"], row["labels"], row["energy"]) for row in rows] == [(small, [1, 0], 3)] * 2
    assert {"lower_bound", "gap", "status", "iterations", "seconds", "history"} < set(rows[0])
    assert "missing.dd" in err


def test_plot(small, tmp_path):
    hard_problem(7).write(tmp_path / "hard.dd")
    for files in [small], [small, str(tmp_path / "hard.dd")]:
        assert main([*files, "--plot", str(tmp_path / "out.png")]) == 0
        assert matplotlib.image.imread(tmp_path / "out.png").std() > 0


@pytest.mark.parametrize("name", ["caf\udce9.dd", "a\x01\nb.dd", "long" * 60 + ".dd"], ids=len)
def test_an_odd_name_breaks_neither_the_report_nor_the_plot(tmp_path, capsys, name):
    try:
        (tmp_path / name).write_text("p 1 1 1 0\na 0 0 0 -1\n")
    except (OSError, UnicodeError):
        pytest.skip("this file system allows no such name")
    assert main([str(tmp_path / name), "--plot", str(tmp_path / "out.svg")]) == 0
    assert ".dd: optimal" in capsys.readouterr().out
    assert ElementTree.parse(tmp_path / "out.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--time-limit", "soon"], "number of seconds"),
        (["--threads", "0"], "from 1 up"),
        (["--plot", "out.dd"], "must end in"),
        (["--plot", "nowhere/out.png"], "no folder"),
    ],
)
def test_bad_flags(small, capsys, flags, message):
    with pytest.raises(SystemExit):
        main([small, *flags])
    assert message in capsys.readouterr().err


def test_live_line_and_ctrl_c(tmp_path):
    pty = pytest.importorskip("pty")
    hard_problem(20).write(tmp_path / "hard.dd")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "ugm_solver", "hard.dd", "--json", "--time-limit", "inf"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=terminal
    ) as process:
        os.close(terminal)
        try:
            shown = b""
            while shown.count(b"\r") < 3:
                shown += os.read(screen, 1000)
            process.send_signal(signal.SIGINT)
            row = json.loads(process.communicate(timeout=60)[0])
        finally:
            process.kill()
            os.close(screen)
    assert b"energy" in shown
    assert (process.returncode, row["status"]) == (130, "stopped")
    assert sorted(row["labels"]) == list(range(20))
