"""The maximum of the likelihood, and how far to trust it."""
