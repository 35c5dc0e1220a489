"""Every combination of protocols, settings and seeds, run anywhere and resumed after a kill."""
