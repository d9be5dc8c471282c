"""Finding a motif that EM from one start would miss."""
