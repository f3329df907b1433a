"""The panels of the Grow page."""
