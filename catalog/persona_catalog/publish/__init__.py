"""Bundles and the site manifest."""
