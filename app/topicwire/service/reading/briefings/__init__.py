"""Briefings: `period` finds the stories, `choice` ranks them with the help of `echoes`, and `items` tells each."""
