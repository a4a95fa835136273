"""The files that say what was installed: a folder's manifest, and a project's lock."""
