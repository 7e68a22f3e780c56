"""The query language. It knows no database, so anything that has a document can ask whether it matches."""
