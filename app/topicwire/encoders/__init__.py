"""Where embeddings come from: a model in this process, a server, or the caller."""
