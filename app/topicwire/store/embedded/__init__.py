"""The private server that keeps its data in the data folder."""
