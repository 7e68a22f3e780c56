"""Feeds: adding them to a stream, and polling them."""
