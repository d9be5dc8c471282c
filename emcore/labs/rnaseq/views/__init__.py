"""The results and figures of the views beside the player."""
