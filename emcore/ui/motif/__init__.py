"""The motif lab."""
