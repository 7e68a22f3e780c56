"""The engine: Algorithm 1 of the DPM paper. Start with `engine.py`; docs/architecture.md has a map and a glossary."""
