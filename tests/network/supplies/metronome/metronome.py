"""A third party's backends, laid out as pip installs them."""

import numpy as np


class Metronome:
    """A pair about every latency/(1 - loss), in NumPy's numbers as a simulator would give them."""

    def __init__(self, link):
        self.link = link

    def next_pair(self):
        settings, random = self.link.settings, self.link.random
        wait = random.uniform(0.5, 1.5) * settings.latency / (1 - settings.loss)
        fidelity = random.gauss(settings.fidelity, settings.fidelity_std)
        return np.float32(wait), np.clip(fidelity, 0, 1)


class Literal:
    """Every pair is the value of the expression after the colon."""

    def __init__(self, link):
        self.expression = link.argument

    def next_pair(self):
        return eval(self.expression)
