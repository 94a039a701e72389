"""Draws matches: of molecules, of networks and of points."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.patches import Patch

from .._graphs.molecules import is_molecule
from .libraries import need
from .report import Match

_KEPT, _CHANGED, _ALONE = "#7fbfe8", "#fdae6b", "#bdbdbd"
_MOST_NAMED = 60  # nodes whose names or numbers can still be read
_MOST_LAID_OUT = 300  # a larger network is a tangle, so its adjacency matrix is drawn
_LONGEST_NAME = 50


class _Side(NamedTuple):
    """One graph of a match."""

    graph: Any
    numbers: dict[Any, int]
    """The same for two nodes that are matched."""
    nodes: dict[Any, str]
    edges: dict[tuple[Any, Any], str]
    """The colours of those that are kept."""


def draw(matches: Sequence[Match], path: Path) -> None:
    """Each match gets a row."""
    figure = Figure(figsize=(10, 4 * len(matches) + 0.4), layout="constrained")
    if isinstance(matches[0].one.graph, np.ndarray):
        _points(figure, matches[0])
    else:
        rows = figure.subfigures(len(matches), squeeze=False)[:, 0]
        for row, match in zip(rows, matches, strict=True):
            _graphs(row, match)
        colours = {"matched": _KEPT}
        colours |= {"changed": _CHANGED} if any(match.changed for match in matches) else {}
        handles = [Patch(color=colour, label=label) for label, colour in colours.items()]
        figure.legend(handles=handles, loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path, dpi=120)


def _shown(name: Any) -> str:
    """Without what neither a font nor SVG can take."""
    text = "".join(letter if letter.isprintable() else "?" for letter in str(name))
    return text if len(text) <= _LONGEST_NAME else f"...{text[3 - _LONGEST_NAME :]}"


def _edges(graph: Any) -> list[tuple[Any, Any]]:
    if is_molecule(graph):
        return [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in graph.GetBonds()]
    return list(graph.edges())


def _has_edge(graph: Any, a: Any, b: Any) -> bool:
    found = graph.GetBondBetweenAtoms(a, b) if is_molecule(graph) else graph.has_edge(a, b)
    return bool(found)


def _sides(match: Match) -> tuple[_Side, _Side]:
    to, one, two = match.mapping, match.one.graph, match.two.graph
    changed = {name[:2] if isinstance(name, tuple) else name for name in match.changed}
    nodes = {node: _CHANGED if node in changed else _KEPT for node in to}
    edges = {}
    for a, b, *_ in _edges(one) if match.edges is None else match.edges:
        if a in to and b in to and _has_edge(two, to[a], to[b]):
            both = {(a, b)} if not is_molecule(one) and one.is_directed() else {(a, b), (b, a)}
            edges[a, b] = _CHANGED if both & changed else _KEPT
    numbers = {node: k for k, node in enumerate(to)}
    return _Side(one, numbers, nodes, edges), _Side(
        two,
        {to[node]: k for node, k in numbers.items()},
        {to[node]: colour for node, colour in nodes.items()},
        {(to[a], to[b]): colour for (a, b), colour in edges.items()},
    )


def _graphs(figure: Any, match: Match) -> None:
    figure.suptitle(match.caption, fontsize="medium")
    panels, sides = figure.subplots(1, 2), _sides(match)
    places: dict[int, Any] = {}
    networks = [side.graph for side in sides if not is_molecule(side.graph)]
    for panel, side, named in reversed(list(zip(panels, sides, match[:2], strict=True))):
        panel.set_title(_shown(named.name), parse_math=False, fontsize="medium")
        panel.set_axis_off()
        if is_molecule(side.graph):
            _molecule(panel, side)
        elif max(map(len, networks)) > _MOST_LAID_OUT:
            _adjacency(panel, side)
        else:
            places = _network(panel, side, places)


def _molecule(panel: Any, side: _Side) -> None:
    drawer = need("rdkit.Chem.Draw.rdMolDraw2D", "drawing molecules")
    molecule = need("rdkit.Chem", "drawing molecules").Mol(side.graph)
    molecule.RemoveAllConformers()  # which may be in 3-D
    for atom, number in side.numbers.items():
        molecule.GetAtomWithIdx(atom).SetProp("atomNote", str(number))
    atoms = {atom: to_rgb(colour) for atom, colour in side.nodes.items()}
    bonds = {
        molecule.GetBondBetweenAtoms(*ends).GetIdx(): to_rgb(colour)
        for ends, colour in side.edges.items()
    }
    canvas = drawer.MolDraw2DCairo(1200, 840)
    canvas.drawOptions().annotationFontScale = 0.6
    canvas.drawOptions().maxFontSize = 60
    canvas.drawOptions().bondLineWidth = 4
    canvas.DrawMolecule(molecule, list(atoms), list(bonds), atoms, bonds)
    canvas.FinishDrawing()
    panel.imshow(imread(io.BytesIO(canvas.GetDrawingText())))


def _network(panel: Any, side: _Side, places: dict[int, Any]) -> dict[int, Any]:
    """Matched nodes lie at the `places` of their numbers. Returns those."""
    nx, graph = need("networkx", "drawing networks"), side.graph
    held = {node: places[k] for node, k in side.numbers.items() if k in places}
    layout = nx.spring_layout(graph, pos=held or None, fixed=held or None, weight=None, seed=0)
    others = [(a, b) for a, b in graph.edges() if (a, b) not in side.edges]
    for edges, colours, width in (others, _ALONE, 0.6), (side.edges, [*side.edges.values()], 2):
        lines = [(layout[a], layout[b]) for a, b in edges]
        panel.add_collection(LineCollection(lines, colors=colours, linewidths=width, zorder=0))
    named = len(graph) <= _MOST_NAMED
    x, y = np.array([layout[node] for node in graph]).reshape(-1, 2).T
    panel.scatter(x, y, 150 if named else 15, [side.nodes.get(node, _ALONE) for node in graph])
    for node in graph if named else ():
        panel.text(*layout[node], _shown(node), ha="center", va="center", size=7, parse_math=False)
    panel.margins(0.08)
    return {k: layout[node] for node, k in side.numbers.items()}


def _adjacency(panel: Any, side: _Side) -> None:
    """The matched nodes come first, in the same order on both sides."""
    order = [*side.numbers, *(node for node in side.graph if node not in side.numbers)]
    place = {node: k for k, node in enumerate(order)}
    size = min(len(order), _MOST_LAID_OUT) or 1
    picture = np.ones((size, size, 3))
    for edges, colour in (side.graph.edges(), "#555555"), (side.edges, _KEPT):
        cells = np.array([(place[a], place[b]) for a, b in edges], int).reshape(-1, 2)
        cells = cells if side.graph.is_directed() else np.concatenate([cells, cells[:, ::-1]])
        picture[tuple(cells.T * size // (len(order) or 1))] = to_rgb(colour)
    panel.imshow(picture, extent=(0, len(order) or 1, len(order) or 1, 0), interpolation="nearest")
    panel.set_axis_on()


def _points(figure: Figure, match: Match) -> None:
    """The first set, once moved, on the second. In 3-D there are two views."""
    one, two = match.one.graph, match.two.graph
    views = [(0, 1), (0, 2)][: two.shape[1] - 1]
    figure.suptitle(match.caption, fontsize="medium")
    figure.set_figheight(6)
    size = max(1, min(30, 6000 / max(len(one), len(two), 1)))
    for panel, view in zip(figure.subplots(1, len(views), squeeze=False)[0], views, strict=True):
        moved, still = one[:, view], two[:, view]
        lines = [(moved[i], still[s]) for i, s in match.mapping.items()]
        panel.add_collection(LineCollection(lines, colors="black", linewidths=0.8))
        marks = [
            panel.scatter(*moved.T, size, "tab:orange", marker="x"),
            panel.scatter(*still.T, size * 1.5, facecolors="none", edgecolors="tab:blue"),
        ]
        panel.set(xlabel="xyz"[view[0]], ylabel="xyz"[view[1]], aspect="equal")
    legend = figure.legend(marks, ["", ""], loc="outside lower center", ncols=2, frameon=False)
    for text, name in zip(
        legend.get_texts(), (f"{match.one.name}, moved", match.two.name), strict=True
    ):
        text.set(text=_shown(name), parse_math=False)
