"""What a catalog becomes on a host. Nothing here does I/O, and nothing else calls the hosts' writers."""
