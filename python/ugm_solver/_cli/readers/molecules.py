"""Files of SMILES and SDF. They are cut into molecules, with their lines, for RDKit to read."""

import re
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice
from typing import Any, NamedTuple

from ..._graphs.molecules import refuse_queries
from ..._io.cells import split, words
from ..libraries import need
from .text import TOP, Lines, is_comment, tail, title, uncommented

_SMILES_TITLE = re.compile(
    r"([\w ]{0,20}[_ .]|canonical|isomeric|can|iso)?smiles(_?\d|[_ ]string)?|smi"
)
_NAME_TITLES = re.compile(r".*name|title"), re.compile(r"(.*[_ ]|c|mol)?id|compound|molecule")
_WORD = re.compile(r"\S+(?: \|[^|]*\|)?")  # with the extensions of CXSMILES
_ONE_WORD = re.compile(r"[!-~]+(?: \|[^|]*\|)?")  # RDKit would take the rest for a name
_ORGANIC = re.compile(r"(\[[^\]]+\]|Cl|Br|[-BCNOPSFIcnops\d()=#@/\\%.]){3,}")
_REACTION = re.compile(r"[\w)\]]>>[\w\[]")
_COUNTS = re.compile(r"[ \d]{6}.*V[23]000\s*", re.IGNORECASE)


class Record(NamedTuple):
    line: int
    name: str
    text: str
    is_smiles: bool = True

    def molecule(self) -> Any:
        chem = _chem()
        parse = chem.MolFromSmiles if self.is_smiles else chem.MolFromMolBlock
        if self.is_smiles and not self.text:
            raise ValueError("the SMILES is missing")
        if self.is_smiles and not _ONE_WORD.fullmatch(self.text):
            raise ValueError(f"{self.text[:80]!r} is not SMILES")
        with need("rdkit.rdBase", "reading molecules").BlockLogs():
            if (molecule := parse(self.text)) is not None:
                if not molecule.GetNumAtoms():
                    raise ValueError("the molecule has no atoms")
                refuse_queries("the molecule", molecule)
                return molecule
            drawn = parse(self.text, sanitize=False)
            problems = () if drawn is None else chem.DetectChemistryProblems(drawn)
        if problems:
            raise ValueError(f"RDKit refuses the molecule: {problems[0].Message().strip()}")
        if self.is_smiles:
            raise ValueError(f"{self.text[:80]!r} is not SMILES")
        raise ValueError("RDKit cannot parse the molecule that starts here")


def holds_smiles(lines: Lines, chosen: str | None) -> bool:
    """Whether a table is one of molecules rather than of edges."""
    if _header(lines, chosen) or _header(lines):
        return True
    last = tail(uncommented(lines))
    if 2 * sum(bool(_REACTION.search(line)) for line in last) > len(last):
        raise ValueError("it holds reactions; give their reactants and products as molecules")
    cells = ([*filter(_looks_organic, re.split(r'[\s,;|"]', line))] for line in last)
    likely = [own for own in cells if own]
    if 2 * len(likely) <= len(last) or not find_spec("rdkit"):
        return False
    return 2 * sum(any(map(_parses, own)) for own in likely) > len(last)


def smiles_records(lines: Lines, chosen: str | None) -> Iterator[Record]:
    """One on each line: in the column `chosen`, or titled SMILES, or that RDKit can read."""
    data, start = uncommented(lines), _header(lines, chosen) or _header(lines)
    if start:
        data = {k: line for k, line in data.items() if k > start and line != lines[start]}
    name: int | None = None
    header = lines.get(start, "").removeprefix("# ")
    separator = next((mark for mark in "\t;,|" if mark in header), "")
    if separator and any(separator in line for line in tail(data)):
        titles = list(enumerate(map(title, _cells(header, separator))))
        column = _column(titles, chosen)
        name = next((k for kind in _NAME_TITLES for k, own in titles if kind.fullmatch(own)), None)
    else:
        separator, column = _layout(data)
    for k, line in data.items():
        cells = _cells(line, separator)
        text = cells[column] if column < len(cells) else ""
        others = [cell for cell in cells if cell and cell is not text]
        if name is not None:
            others = cells[name : name + 1]
        yield Record(k, " ".join(others if separator == " " else others[:1]), text)


def sdf_records(text: str) -> Iterator[Record]:
    """Each ends with `M  END`. Its data fields, up to `$$$$`, are passed over."""
    block: list[str] = []
    start, ended = 1, False
    for k, line in enumerate([*text.split("\n"), "$$$$"], start=1):
        last, closed = line.startswith("M  END"), line.startswith("$$$$")
        if not closed:
            block.append(line)
        if last or (closed and any(map(_COUNTS.fullmatch if ended else str.strip, block))):
            yield _molfile(start, block)
        if last or closed:
            block, start, ended = [], k + 1, last


def _molfile(start: int, block: list[str]) -> Record:
    """Three lines stand above the counts, but an empty one is easily lost or gained."""
    counts = next((k for k, line in enumerate(block) if _COUNTS.fullmatch(line)), 3)
    lines = [""] * (3 - counts) + block[max(counts - 3, 0) :]
    return Record(start + max(counts - 3, 0), lines[0].strip(), "\n".join([*lines, ""]), False)


def _chem() -> Any:
    return need("rdkit.Chem", "reading molecules")


def _parses(text: str) -> bool:
    try:
        Record(0, "", text).molecule()
    except ValueError:
        return False
    return True


def _column(titles: list[tuple[int, str]], chosen: str | None) -> int:
    """Canonical and isomeric SMILES are of one molecule, and the isomeric says more."""
    found = {own: k for k, own in titles if _is_title(own, chosen)}
    found = found or {own: k for k, own in titles if _is_title(own, None)}
    if len({re.sub(r"canonical|isomeric|[_ .]", "", own) for own in found}) > 1:
        raise ValueError(f"the molecules may be in {' or '.join(found)}; choose with --column")
    return found[max(found, key=lambda own: "isomeric" in own)] if found else 0


def _is_title(cell: str, chosen: str | None) -> bool:
    return title(cell) == title(chosen) if chosen else bool(_SMILES_TITLE.fullmatch(title(cell)))


def _header(lines: Lines, chosen: str | None = None) -> int:
    """Its line, or 0. It stands above the molecules, and below any title that speaks of SMILES."""
    found = 0
    for k, line in islice(lines.items(), TOP):
        cells = words(line.removeprefix("# "))
        if line != lines.get(found) and any(_is_title(cell, chosen) for cell in cells):
            if any(map(_looks_organic, cells[:1])):
                break
            found = k
        elif not is_comment(line) and any(map(_looks_organic, cells)):
            break
    return found


def _looks_organic(cell: str) -> bool:
    return "c" in cell.lower() and bool(_ORGANIC.fullmatch(cell))


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [word.strip('"') for word in _WORD.findall(line)]
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    return split({0: line}, separator)[0][0]


def _layout(data: Lines) -> tuple[str, int]:
    """The separator and the column with the most molecules."""
    last = tail(data)[:20]

    def merit(layout: tuple[str, int]) -> tuple[int, int]:
        separator, column = layout
        rows = [_cells(line, separator) for line in last]
        good = [row[column] for row in rows if column < len(row) and _parses(row[column])]
        return len(good), sum(map(len, good))

    marks = [mark for mark in "\t;,|" if any(mark in line for line in last)]
    layouts = [(mark, column) for mark in marks for column in range(10)]
    return max([*layouts, (" ", 0), (" ", -1), (" ", 1), (" ", 2)], key=merit)
