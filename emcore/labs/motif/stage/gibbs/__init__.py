"""A run of Gibbs sampling on the motif stage. It borrows the stack and the scan from EM."""
