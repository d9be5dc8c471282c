"""What the course needs from this lab."""
