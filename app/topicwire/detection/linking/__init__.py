"""Which topics make one storyline."""
