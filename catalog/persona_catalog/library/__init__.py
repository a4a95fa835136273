"""Read and validate a catalog."""
