"""A stream's own weights: keeping them, and fitting them to its editors' corrections."""
