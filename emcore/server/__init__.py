"""What serves the app: the command, the routes beside Streamlit's, and the workers."""
