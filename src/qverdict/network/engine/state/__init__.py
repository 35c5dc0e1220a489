"""The joint state of one cluster of qubits, in whichever of three forms is cheapest.

Each form numbers its qubits from 0, and each operation returns the state to use from then on,
which may be of another form. A measured qubit leaves, and the last qubit takes its number.
"""
