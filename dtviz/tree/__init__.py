"""A fitted tree: its arrays, its splits, and how rows travel down it."""
