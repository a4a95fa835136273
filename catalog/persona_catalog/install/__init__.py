"""Bring a host's folders in line with a build, under manifests, without losing an edit or widening unasked."""
