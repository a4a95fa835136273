"""Each module here declares one `HOST`, and is found by its presence."""
