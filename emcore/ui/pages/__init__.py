"""The pages that are not labs."""
