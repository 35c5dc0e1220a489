import os

from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

# The suite runs one worker on each core; more threads than that only contend.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Hypothesis draws on the constants of whichever modules are loaded, which differ with each worker.
providers._get_local_constants = lambda: providers._local_constants

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
