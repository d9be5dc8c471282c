"""One package for each model that can be stepped through."""
