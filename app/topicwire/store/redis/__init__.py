"""The link to Redis, and the scripts that run there."""
