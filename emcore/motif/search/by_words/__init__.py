"""The search for a consensus word, which finds the planted motifs that EM alone cannot."""
