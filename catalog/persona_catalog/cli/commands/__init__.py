"""One module per command, each with a click `command`. They import the rest of the package only when run."""
