import pytest

from qverdict.network import run
from qverdict.network.api import Application, Outcome


@pytest.fixture
def play():
    """Run functions as the roles alice, bob and carol, and return what each returned."""

    def play(*functions, links=None, **options):
        returned = []

        def score(results, _):
            returned.extend(results.values())
            return Outcome(True, 1)

        roles = dict(zip(("alice", "bob", "carol"), functions, strict=False))
        run(Application(name="test", roles=roles, links=links, score=score), **options)
        return returned

    return play
