"""Briefings: `period` finds the stories, `choice` ranks them by storyline, and `items` tells each."""
