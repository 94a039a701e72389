"""Reading and writing .dd and QAPLIB files."""

import gzip
import itertools
import json
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from problems import random_terms
from ugm_solver import read, solve

HEADER = "p 2 3 4 2\n"
ASSIGNMENTS = "a 0 0 0 -1\na 1 0 1 -2\na 2 1 1 -4\na 3 1 2 0.5\n"
PAIRS = "e 0 2 1.5\ne 1 3 -8\n"
CLEAN = HEADER + ASSIGNMENTS + PAIRS
QAP = "3\n0 1 2\n1 0 4\n2 5 0\n\n0 7 3\n7 0 1\n3 2 0\n"


def energies(problem):
    n, m = problem.shape
    return [problem.energy(x) for x in itertools.product(range(-1, m), repeat=n)]


@pytest.fixture
def load(tmp_path):
    def from_text(text, name="problem.dd"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(tmp_path / name)

    return from_text


def test_dd_meaning(load):
    problem = load(CLEAN)
    assert [problem.energy(x) for x in ([-1, -1], [0, 1], [1, 2], [2, -1])] == [
        0,
        -3.5,
        -9.5,
        np.inf,
    ]


@pytest.mark.parametrize(
    "text",
    [
        "c note\n# note\n" + HEADER + "c größe\n" + ASSIGNMENTS + PAIRS,
        HEADER + "c----- assignments -----\n" + ASSIGNMENTS + "C=====\n" + PAIRS,
        "p 2 3 0 0\n" + ASSIGNMENTS + PAIRS,
        "p 2 3 4 0\n" + PAIRS + ASSIGNMENTS,
        "p 2 3 0 2\n" + PAIRS + ASSIGNMENTS,
        "p 0 0 0 0\n" + ASSIGNMENTS + PAIRS,
        "My problem, a title\n\n" + CLEAN,
        CLEAN + "i0 0 1.5 2\ni1 0 3 4\nn0 0 1\nn1 1 2\n",
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \n\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", ";"),
        CLEAN.replace(" ", ", "),
        CLEAN.upper(),
        CLEAN + "c the end",
        CLEAN.rstrip() + " ",
        CLEAN.replace("p 2 3 4 2", "p 002 003 004 002"),
        CLEAN + "c: end of my problem\n",
        "\ufeff" + CLEAN,
        CLEAN.replace("1.5", "+15E-1"),
        HEADER + "".join(reversed((ASSIGNMENTS + PAIRS).splitlines(keepends=True))),
        "p 2 3 4 3\n" + ASSIGNMENTS + "e 2 0 1\ne 0 2 0.5\ne 3 1 -8\n",
    ],
)
def test_dd_as_people_save_it(load, text):
    assert energies(load(text)) == energies(load(CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (ASSIGNMENTS + HEADER, "line 1: .*before the header"),
        (HEADER + ASSIGNMENTS, "line 5: the file is truncated"),
        (CLEAN.rstrip(), "line 7: .*no line break.*end it with one"),
        ("gm 0 1\n" + CLEAN, "line 1: .*no second problem.*remove this line"),
        ("p 3 3 0 0\n" + ASSIGNMENTS, "line 5: .*stop at node 1.*count of 4"),
        ("p 2 2 0 0\na 0 0 0 1\na 1 1 0 1\na 2 0 1 1\n", "line 4: the file may be truncated"),
        (CLEAN[:-4], "line 7: the line is incomplete"),
        (CLEAN.replace("e 1 3", "e 1 9"), "line 7: unknown assignment id 9"),
        (CLEAN.replace("a 3 1 2", "a 3 1 3"), "line 5: label 3 is out of range"),
        (CLEAN.replace("a 3 1 2", "a 3 1 1"), "line 5: .*already have an assignment on line 4"),
        (CLEAN.replace("1.5", "1,5"), "line 6: .*decimals need a point"),
        (CLEAN.replace("1.5", "nan"), "line 6: the cost is NaN"),
        (CLEAN + "e 0 3 1\n", "line 8: more 'e' lines"),
        ("p 2 3 0 0\n" + ASSIGNMENTS + "e 0 7 1\n", "line 6: unknown assignment id 7"),
        ("p 2 3 0 2\n" + ASSIGNMENTS, "line 5: the file is truncated"),
        ("p 0 0 0 0\na 0 10000000 0 1\n", "line 2: node 10000000 is out of range"),
        ("gm 0 1\np 0 0 0 0\n" + ASSIGNMENTS, "line 3: node 0 is out of range"),
        (CLEAN + "x 1\n", "line 8: unknown line type 'x'"),
        (CLEAN + CLEAN, "line 8: a second problem"),
        ("p 2 2 4 1000000000000\n", "line 1: .*the limit is"),
        ("p 2 2 100000000 100000000\n", "line 1: the file is truncated"),
    ],
)
def test_dd_errors(load, text, message):
    with pytest.raises(ValueError, match=f"problem.dd: .*{message}"):
        load(text)


@pytest.mark.parametrize("name", ["endless.dd.gz", "endless.dat.gz"])
@pytest.mark.parametrize("filler", [b" ", b"\n", b"c padding\n"])
def test_endless_padding_is_refused(load, name, filler):
    with pytest.raises(ValueError, match=" MB"):
        load(gzip.compress(filler * (2**20 // len(filler))) * 1000, name)


@pytest.mark.parametrize("name", ["a.dd.gz", "a.dd.xz", "a.dat.gz"])
def test_damaged_archives(load, name):
    for content in CLEAN.encode(), gzip.compress(QAP.encode())[:-12]:
        with pytest.raises(ValueError, match=f"{name}: damaged"):
            load(content, name)


@pytest.mark.parametrize(
    "text",
    [
        QAP,
        QAP.replace(" ", "\n"),
        QAP.replace("\n", " "),
        QAP.replace(" ", ","),
        QAP.replace("3\n", "3 75\n", 1),
        QAP.replace("3\n", "3 -60 75\n\n", 1),
        QAP + "\n75\n",
        QAP.rstrip(),
        QAP.replace("3\n", "3 75 75\n", 1) + "75",
        QAP.replace("3\n", "3 ", 1),
        textwrap.fill(" ".join(QAP.split()), 3),
        textwrap.fill(" ".join(QAP.split()), 5),
        "\ufeffFlows and distances\r\n" + QAP.replace("\n", "\r\n"),
    ],
)
@pytest.mark.parametrize("name", ["small.DAT", "small.qap"])
def test_qaplib(load, text, name):
    assert load(text, name).energy([2, 0, 1]) == 3 + 4 + 3 + 28 + 2 + 35


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no size found"),
        (QAP[:-6], "truncated"),
        (QAP + "1 1\n", "line 9: more numbers"),
        (QAP + "0 1 2\n1 0 4\n", "line 10: more numbers"),
        (QAP.replace("4", "4,5"), "line 8: more numbers"),
        (QAP.replace("4", "4 4").replace(" ", "\n"), "more numbers"),
        (QAP.replace("3\n", "3 75\n", 1).replace("4", ""), "after 17 of the 18"),
        (QAP.replace("1 0 4", "1 4") + "75\n", "line 3: .*has 2 entries, but the size is 3"),
        (QAP.replace("3\n0 1 2", "3 75\n1 2"), "line 2: .*has 2 entries"),
        (QAP.replace("1 0 4", "1 4").replace("7 0 1", "7 0 0 1"), "line 3: .*has 2 entries"),
        (QAP.replace("3 2 0", "3 2\n75"), "line 9: an entry may be missing"),
        (QAP.replace("3 2 0\n", "3 2 1"), "line 8: .*no line break"),
        (QAP.replace("7 0 1", "7 0.5 1").rstrip(), "line 8: .*no line break"),
        (QAP.replace("5", "five"), "line 4: 'five'"),
        ("1000000\n", "line 1: the size"),
    ],
)
def test_qaplib_errors(load, text, message):
    with pytest.raises(ValueError, match=f"small.dat: .*{message}"):
        load(text, "small.dat")


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda rows: rows,
        lambda rows: [part for row in rows for part in (row[:4], row[4:])],
        lambda rows: [part for row in rows for part in (row[:5], row[5:])],
        lambda rows: [np.ravel(rows)[k : k + 10] for k in range(0, 72, 10)],
    ],
)
@pytest.mark.parametrize("optimum", ["578\n", "\n578\n"])
def test_no_missing_entry_is_made_up_by_the_optimum(load, wrapped, optimum):
    lines = wrapped(np.random.default_rng(0).integers(100, size=(12, 6)).tolist())

    def text(lines):
        return "6\n" + "".join(" ".join(map(str, line)) + "\n" for line in lines)

    assert load(text(lines), "whole.dat").shape == (6, 6)
    for k in (k for k, line in enumerate(lines) if len(line) > 2):
        with pytest.raises(ValueError, match=r"entries|missing"):
            load(text([*lines[:k], lines[k][1:], *lines[k + 1 :]]) + optimum, "short.dat")


def test_a_first_row_beside_the_size_and_a_last_number_apart(load):
    with pytest.raises(ValueError, match="an entry may be missing"):
        load("2 3 3\n0 0\n\n0 1\n9\n3\n", "short.dat")


@given(seed=st.integers(0, 2**32), name=st.sampled_from(["p.dd", "p.txt", "p.dd.gz", "p.dd.xz"]))
def test_round_trip(tmp_path_factory, seed, name):
    problem = random_terms(seed, n=2 + seed % 3, m=2 + seed % 2).problem()
    path = tmp_path_factory.getbasetemp() / name
    problem.write(path)
    assert energies(read(path)) == energies(problem)


@pytest.mark.parametrize("name", ["q.dat", "q.dat.xz", "q.qap.gz", "q.dd"])
def test_qap_round_trip(load, tmp_path, name):
    problem = load(QAP, "given.dat")
    problem.write(tmp_path / name)
    assert energies(read(tmp_path / name)) == energies(problem)
    assert solve(str(tmp_path / name)).energy == solve(problem).energy


@pytest.mark.parametrize(
    "case", ["dd_comment_rule", "dd_zero_counts", "qaplib_optimum_in_header", "qaplib_qap_suffix"]
)
def test_files_as_published(shared, case):
    expected = json.loads(shared("cases/files/expected.json").read_bytes())[case]
    assert solve(shared(f"cases/files/{case}/{expected['file']}")).energy == expected["energy"]
