"""Starting Streamlit's server, and what dtviz adds to it."""
