"""Where links get their pairs. A backend, chosen by name, makes one `Supply` for each link."""

from qverdict.network.supplies.protocol import OutOfPairsError, SuppliedLink

__all__ = ["OutOfPairsError", "SuppliedLink"]
