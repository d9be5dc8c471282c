"""Homework: a seed's variants, the files that a lecturer hands out, and the grading of what comes back."""
