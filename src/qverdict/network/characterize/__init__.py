"""What an application demands of a network: its signature, and how its utility responds."""
