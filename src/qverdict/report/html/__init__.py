"""Results as one self-contained HTML file, or as a fragment for a notebook.

`markup`, `frame`, `widgets` and `chart` know of no result, and serve every kind of page.
"""
