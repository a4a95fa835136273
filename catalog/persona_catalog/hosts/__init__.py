"""One declaration per host, and the agent file that it gives a persona."""
