"""Keeping a catalog: check, diff, import and init."""
