"""The SQL database, which holds documents, topics and storylines and serves their reads."""
