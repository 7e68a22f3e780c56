"""The night: re-clustering the window (line 5 of Algorithm 1). Start with `plan.py`."""
