"""Finding files, and opening what they are packed in."""
