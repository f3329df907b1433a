"""All Streamlit code outside pages/."""
