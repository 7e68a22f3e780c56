"""All that changes a stream. Each change is one commit."""
