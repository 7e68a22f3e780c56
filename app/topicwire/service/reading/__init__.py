"""All that reads a stream."""
