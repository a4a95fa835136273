"""`python -m persona_catalog`."""

from persona_catalog.cli import main

main()
