"""`import`: reading a source, and then copying it into a catalog whose curator may edit the copies."""
