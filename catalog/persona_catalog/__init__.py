"""A catalog of subagent personas: its site, its bundles and its installer."""
