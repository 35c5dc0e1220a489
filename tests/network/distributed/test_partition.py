"""The partitioner, beside brute force."""

from collections import Counter
from itertools import product
from random import Random

import pytest

from qverdict.network.distributed.partition import min_cut


def spans(nets, homes):
    return sum(len({homes[q] for q in net}) - 1 for net in nets.elements())


def is_even(homes, nodes):
    sizes = [list(homes).count(node) for node in range(nodes)]
    return max(sizes) - min(sizes) <= 1


@pytest.mark.parametrize(("width", "nodes"), [(10, 2), (9, 2), (7, 3), (6, 4)])
@pytest.mark.parametrize("seed", range(6))
def test_small_circuits_get_the_best_even_partition(width, nodes, seed):
    random = Random(seed)
    nets = Counter(tuple(sorted(random.sample(range(width), 2 + k % 3 // 2))) for k in range(18))
    homes = min_cut(range(width), nets, nodes)
    every = (h for h in product(range(nodes), repeat=width) if is_even(h, nodes))
    assert is_even(homes.values(), nodes)
    assert spans(nets, homes) == min(spans(nets, h) for h in every)


@pytest.mark.parametrize("nodes", [2, 3, 8])
def test_a_shuffled_chain_is_cut_once_between_each_two_nodes(nodes):
    order = Random(1).sample(range(200), 200)
    nets = Counter(tuple(sorted(order[k : k + 2])) for k in range(199))
    assert spans(nets, min_cut(range(200), nets, nodes)) == nodes - 1
