"""Keeping each visit's work on disk, so that it outlives the server. See docs/hosting.md."""
