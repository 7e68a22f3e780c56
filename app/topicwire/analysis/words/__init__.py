"""Which words an analysis counts.

`texts` reads documents into tokens, which `vocabulary` numbers. Then `repeats` finds boilerplate and copies, `phrases`
joins words, and `selection` chooses the terms. `analysis/reader.py` takes these steps in order.
"""
