"""Explanations, lessons and exercises. Nothing here imports Streamlit."""
