"""Lessons, exercises, homework and the code check."""
