"""The RNA-seq lab."""
