"""A policy: serve the nearest deadline, and take the path with the fewest requests ahead."""

from itertools import pairwise

from qverdict.network.policy import Policy


class LeastBusy(Policy):
    def order(self, request, queue):
        return request.due

    def route(self, request, network):
        def cost(path):
            return len(path), sum(network.waiting(a, b) for a, b in pairwise(path))

        return min(network.paths(request.src, request.dst), key=cost)
