"""The subcommands of `net`. Module NAME holds command NAME; one that starts with _ holds none."""
