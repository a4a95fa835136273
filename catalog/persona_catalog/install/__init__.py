"""Bring one folder in line with a mapping of names to bytes, under a manifest."""
