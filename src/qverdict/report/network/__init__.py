"""Views of network runs: text, JSON, tables and plots."""
