"""Overlay files, how far each is trusted, and the settings that they give one persona."""
