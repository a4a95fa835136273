"""Other tools' agent files as personas: read one, work out its grant, draft it, and file it in a catalog."""
