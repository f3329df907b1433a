"""Scoring and comparing projects, and the search behind `recommend`."""
