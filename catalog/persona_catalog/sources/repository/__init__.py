"""Making a catalog's files from a repository's own agents, commands and skills."""
