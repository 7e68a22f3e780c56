"""Analyses as jobs: asking for one, running it in a child process, and reading what it found."""
