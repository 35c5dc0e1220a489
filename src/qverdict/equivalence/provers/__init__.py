"""The methods that can settle a problem. Each is sound or steps aside."""
