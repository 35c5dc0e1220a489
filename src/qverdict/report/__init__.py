"""Views of a run: console, JSON, Markdown and a plot."""
