"""Reading one host's agent file as a persona, with no more power than the file gave it."""
