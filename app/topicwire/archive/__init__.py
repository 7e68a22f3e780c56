"""The SQL index that search reads. It knows nothing of Redis: `service/indexing.py` keeps it up to date."""
