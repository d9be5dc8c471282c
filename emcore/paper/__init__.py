"""The results of Huang's experiment, for the paper page."""
