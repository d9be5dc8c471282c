"""Sequences in, and motifs out in other programs' formats."""
