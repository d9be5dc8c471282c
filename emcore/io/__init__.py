"""Users' files and typing: from bytes to text, sequences, tables and numbers."""
