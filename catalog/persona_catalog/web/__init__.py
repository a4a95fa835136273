"""The site: its pages, its search index and the MkDocs plugin."""
