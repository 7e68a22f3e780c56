"""Briefings that are sent to a channel at a time of day."""
