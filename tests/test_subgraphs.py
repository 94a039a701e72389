"""`common_subgraph`'s switches and `find_subgraph`, against enumeration and NetworkX."""

import itertools
import pickle

import networkx as nx
import numpy as np
import pytest
from networkx.algorithms import isomorphism

from graphs import KINDS, between, mappings, random_graph, shuffled
from ugm_solver import InfeasibleError, common_subgraph, find_subgraph

SWITCHES = [
    dict(zip(("connected", "induced", "complete_rings"), flags, strict=True))
    for flags in itertools.product((False, True), repeat=3)
][1:]


def anything(a, b):
    return True


def same_label(a, b):
    return a["label"] == b["label"]


def same_size(a, b):
    return a["size"] == b["size"]


def near(a, b):
    """It is neither transitive nor symmetric."""
    return -1 <= a["size"] - b["size"] <= 2


MATCHES = [(anything, anything), (same_label, same_label), (anything, same_size), (near, near)]


def fits(own, other, match, induced):
    """Whether each of some parallel edges has a partner of its own."""
    return (not induced or len(own) == len(other)) and any(
        all(map(match, own, chosen)) for chosen in itertools.permutations(other, len(own))
    )


def embeds(one, two, to, node_match, edge_match, induced):
    return all(node_match(one.nodes[a], two.nodes[b]) for a, b in to.items()) and all(
        fits(between(one, a, b), between(two, to[a], to[b]), edge_match, induced)
        for a, b in itertools.product(to, repeat=2)
    )


def bridges(edges):
    return set(map(frozenset, nx.bridges(nx.Graph(list(edges)))))


def judge(one, two, node_match, edge_match, connected, induced, complete_rings):
    """A function that gives a mapping's size and its kept edges, or None if it breaks a rule."""
    open1, open2 = bridges(one.edges()), bridges(two.edges())

    def worth(to):
        if not all(node_match(one.nodes[a], two.nodes[b]) for a, b in to.items()):
            return None
        if induced and not embeds(one, two, to, node_match, edge_match, True):
            return None
        kept = [
            (a, b)
            for a, b, own in one.edges(data=True)
            if any(edge_match(own, other) for other in between(two, to.get(a), to.get(b)))
        ]
        if complete_rings and kept:
            cut = {
                ends
                for ends in bridges(kept)
                if ends not in open1 or frozenset(map(to.get, ends)) not in open2
            }
            if cut and induced:
                return None
            kept = [edge for edge in kept if frozenset(edge) not in cut]
        if connected and len(to) > 1:
            common = nx.Graph(kept)
            if len(common) < len(to) or not nx.is_connected(common):
                return None
        return len(to) if induced else len(kept), kept

    return worth


def size_of(result, switches):
    return len(result.mapping if switches["induced"] else result.edges)


def random_rules(rng, one, two):
    if not (len(one) and len(two)) or rng.random() < 0.6:
        return {}, []
    nodes, labels = rng.permutation(list(one)).tolist(), rng.permutation([*two, None]).tolist()
    fixed = dict(list(zip(nodes, labels, strict=False))[: rng.integers(3)])
    return fixed, [(nodes[-1], next(iter(two)))]


def keeps(to, fixed, forbidden):
    return all(to.get(a) == b for a, b in fixed.items()) and not to.items() & set(forbidden)


@pytest.mark.parametrize("switches", SWITCHES, ids=lambda s: "-".join(k for k in s if s[k]))
def test_common_subgraphs_against_enumeration(switches):
    rng = np.random.default_rng(0)
    for turn in range(24):
        kind = KINDS[rng.integers(4 if switches["induced"] else 2)]
        one = random_graph(rng, kind, most=5, loops=turn % 3 == 0)
        two = shuffled(one, rng) if turn % 5 == 0 else random_graph(rng, kind, 5, turn % 3 == 0)
        matches = MATCHES[turn % 4]
        fixed, forbidden = random_rules(rng, one, two)
        worth = judge(one, two, *matches, **switches)
        found = [worth(to) for to in mappings(one, two) if keeps(to, fixed, forbidden)]
        options = {**switches, "fixed": fixed, "forbidden": forbidden}
        if not any(found):
            with pytest.raises(InfeasibleError):
                common_subgraph(one, two, *matches, **options)
            continue
        most = max(each[0] for each in found if each)
        result = common_subgraph(one, two, *matches, **options)
        assert (result.status, result.upper_bound) == ("optimal", most)
        assert worth(result.mapping) == (most, [edge[:2] for edge in result.edges])
        assert keeps(result.mapping, fixed, forbidden)
        hasty = common_subgraph(one, two, *matches, max_iterations=0, **options)
        assert size_of(hasty, switches) <= most <= hasty.upper_bound


@pytest.mark.parametrize("induced", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_embeddings_against_enumeration(kind, induced):
    rng = np.random.default_rng(1)
    for turn in range(30):
        one, two = random_graph(rng, kind, 3, turn % 3 == 0), random_graph(rng, kind, 6)
        matches = MATCHES[turn % 4]
        fixed, forbidden = random_rules(rng, one, two)
        every = (dict(zip(one, to, strict=True)) for to in itertools.permutations(two, len(one)))
        right = [
            to
            for to in every
            if keeps(to, fixed, forbidden) and embeds(one, two, to, *matches, induced)
        ]
        options = {"induced": induced, "fixed": fixed, "forbidden": forbidden}
        for limit in None, 1, 2:
            result = find_subgraph(one, two, *matches, limit=limit, **options)
            assert result.status == "optimal"
            assert len({tuple(to.items()) for to in result.mappings}) == len(right[:limit])
            assert len(result.mappings) == len(right[:limit])
            assert all(to in right for to in result.mappings)


@pytest.mark.parametrize("directed", [False, True])
def test_embeddings_against_vf2(directed):
    matcher = isomorphism.DiGraphMatcher if directed else isomorphism.GraphMatcher
    for seed in range(3):
        target = nx.gnm_random_graph(10, 30 if directed else 18, seed, directed)
        pattern = target.subgraph(range(6))
        vf2 = matcher(target, pattern)
        lists = {True: vf2.subgraph_isomorphisms_iter, False: vf2.subgraph_monomorphisms_iter}
        for induced, theirs in lists.items():
            ours = find_subgraph(pattern, target, induced=induced, limit=None).mappings
            assert sorted(sorted((b, a) for a, b in to.items()) for to in ours) == sorted(
                sorted(to.items()) for to in theirs()
            )


def test_induced_subgraphs_against_ismags():
    for seed in range(5):
        one, two = nx.gnm_random_graph(9, 16, seed), nx.gnm_random_graph(8, 12, seed + 10)
        theirs = next(isomorphism.ISMAGS(one, two).largest_common_subgraph())
        assert len(common_subgraph(one, two, induced=True).mapping) == len(theirs)


@pytest.mark.parametrize("extra", [70, 140])
@pytest.mark.parametrize("switches", SWITCHES[1::2], ids=str)
def test_nodes_that_match_nothing_change_nothing(switches, extra):
    """Sets of nodes then take several words."""
    one, two = nx.gnm_random_graph(10, 17, 0), nx.gnm_random_graph(11, 20, 1)
    right = common_subgraph(one, two, **switches).upper_bound
    for name, graph in enumerate((one, two)):
        nx.set_node_attributes(graph, "core", "label")
        added = nx.complete_graph(range(100, 108))
        added.add_edges_from(nx.circulant_graph(extra, [1, 2, 3]).edges)
        graph.add_nodes_from(((k, name) for k in added), label=name)
        graph.add_edges_from(((a, name), (b, name)) for a, b in added.edges)
    result = common_subgraph(one, two, "label", **switches)
    assert (size_of(result, switches), result.status) == (right, "optimal")


def test_a_ring_is_kept_whole_or_not_at_all():
    five, six = nx.lollipop_graph(2, 2), nx.lollipop_graph(2, 2)
    nx.add_cycle(five, [0, *"abcd"])
    nx.add_cycle(six, [0, *"abcde"])
    assert len(common_subgraph(five, six, connected=True).edges) == 7
    result = common_subgraph(five, six, connected=True, complete_rings=True)
    assert pickle.loads(pickle.dumps(result)).edges == [(0, 1), (1, 2), (2, 3)]


def test_what_cannot_be_done_is_refused():
    path, double = nx.path_graph(3), nx.MultiGraph([(0, 1), (0, 1)])
    with pytest.raises(ValueError, match=r"graph1 has parallel edges at \(0, 1\)"):
        common_subgraph(double, double, connected=True)
    for option in {"matches": 2}, {"method": "amp"}, {"forbidden": [(0, None)]}:
        with pytest.raises(ValueError, match="cannot be used with induced=True"):
            common_subgraph(path, path, induced=True, **option)
    with pytest.raises(ValueError, match="the limit is 2000 and 3000"):
        common_subgraph(nx.empty_graph(2001), nx.empty_graph(2001), induced=True)
    with pytest.raises(ValueError, match="limit must be an integer from 1 up"):
        find_subgraph(path, path, limit=0)
    with pytest.raises(ValueError, match="give limit=1"):
        find_subgraph(path, path, limit=None, checkpoint="never-written")


def test_too_many_embeddings_are_an_error_with_the_first(monkeypatch):
    monkeypatch.setattr("ugm_solver._graphs.subgraphs.MAX_MATCHINGS", 50)
    with pytest.raises(ValueError, match="more than 50 mappings") as caught:
        find_subgraph(nx.path_graph(4), nx.complete_graph(30), limit=None)
    assert len(caught.value.result.mappings) == 50
