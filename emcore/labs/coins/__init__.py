"""The two coins."""
