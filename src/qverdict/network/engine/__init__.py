"""The discrete-event engine behind `network.api`.

A `Network` holds the clock and the links, and each `Tenant` is one application running on it.
Pairs come from a `Supply`, pass through their link's one queue, and become qubits in the tenant.
"""
