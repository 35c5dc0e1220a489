"""One-way channels with a fixed delay, for messages and for qubits."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import Generic, TypeVar

from qverdict.network.api import NetworkError
from qverdict.network.engine.clock import Clock, Process
from qverdict.network.engine.qubits import Memory

T = TypeVar("T")


class Channel(Generic[T]):
    """An arrival is an event only if the receiver is waiting for it."""

    def __init__(self, clock: Clock, delay: float, receiver: Process, awaited: str) -> None:
        self.delay = delay
        self._clock = clock
        self._receiver = receiver
        self._awaited = awaited
        self._items: deque[tuple[float, T]] = deque()
        self._starved = False

    def put(self, item: T) -> None:
        arrival = self._clock.now + self.delay
        self._items.append((arrival, item))
        if self._starved:
            self._starved = False
            self._clock.at(arrival, self._receiver.resume)

    def get(self) -> T:
        items = self._items
        if not items:
            self._starved = True
            self._receiver.wait(self._awaited)
        elif items[0][0] > self._clock.now:
            self._clock.at(items[0][0], self._receiver.resume)
            self._receiver.wait(self._awaited)
        return items.popleft()[1]


class ClassicalSocket:
    def __init__(
        self, memory: Memory, peer_node: str, outgoing: Channel[bytes], incoming: Channel[bytes]
    ) -> None:
        self._memory = memory
        self._peer_node = peer_node
        self._outgoing = outgoing
        self.recv = incoming.get

    def send(self, message: bytes | Iterable[int]) -> None:
        try:
            # Without iter, bytes() would make five zeros of 5, and copy an array's raw memory.
            data = message if type(message) is bytes else bytes(iter(message))
        except (TypeError, ValueError) as error:
            if error.__traceback__ and error.__traceback__.tb_next:
                raise  # from inside the caller's own generator
            raise NetworkError(
                f"a message is bytes, or numbers from 0 to 255, not {message!r:.60}",
                remedy="Send one bit as [bit], and text as text.encode().",
            ) from None
        memory, outgoing = self._memory, self._outgoing
        memory.sink.message(
            memory.clock.now, memory.node, self._peer_node, len(data), outgoing.delay
        )
        outgoing.put(data)
