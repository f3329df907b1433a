"""The Segments page's panels."""
