"""The lab's Streamlit page."""
