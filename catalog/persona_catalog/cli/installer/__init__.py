"""What the commands of someone who uses a catalog share: they join a catalog, config and a host to a folder."""
