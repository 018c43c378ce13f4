"""The site that `tools/dev docs` builds with Sphinx, from the Markdown and the docstrings."""
