"""A tutor's tools, served by the Model Context Protocol."""
