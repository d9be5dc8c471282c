"""What the player shows of a run."""
