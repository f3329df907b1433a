"""Pictures of trees, and Plotly figures."""
