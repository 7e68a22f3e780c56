"""Saved queries that raise `watch.matched`."""
