"""Traces as Plotly figures. Nothing here imports Streamlit."""
