import os
import socket
from urllib.parse import urlsplit

import pytest
from noise.ionq.ionq_service import KEY, Service


@pytest.fixture(autouse=True)
def service(monkeypatch):
    """Point the client at a fresh loopback service, and fail on a connection to anything else."""
    pytest.importorskip("qiskit_ionq")
    for name in list(os.environ):
        if "IONQ" in name or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("IONQ_API_KEY", KEY)
    monkeypatch.setattr("qverdict.noise.backends.ionq.client.PAUSES", (0.01, 0.02, 0.04))
    with Service() as service:
        monkeypatch.setenv("IONQ_API_URL", service.url)
        monkeypatch.setenv("QISKIT_IONQ_API_URL", service.url)
        resolve = socket.getaddrinfo

        def only_the_service(host, port, *args, **kwargs):
            if (host, port) != ("127.0.0.1", urlsplit(service.url).port):
                pytest.fail(f"tried to reach {host}:{port}")
            return resolve(host, port, *args, **kwargs)

        monkeypatch.setattr(socket, "getaddrinfo", only_the_service)
        yield service
