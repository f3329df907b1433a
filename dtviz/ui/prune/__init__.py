"""The panels of the Prune page."""
