"""Effects: what a decision changes, and how each kind changes the state. Nothing else writes to it."""
