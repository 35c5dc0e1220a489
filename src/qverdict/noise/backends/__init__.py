"""Where circuits are run with noise. Each module is imported only when its backend is asked for."""
