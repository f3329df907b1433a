"""Keeping each session's work on disk, so that it outlives the server. See docs/hosting.md."""
