"""The SQL database: the index that search reads, and the shelves. It knows nothing of Redis."""
