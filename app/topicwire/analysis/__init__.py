"""Analyses: the themes of a period, and when each rose and fell. Start at `pipeline.py`.

    inputs -> reader, words/ -> Corpus -> gibbs/ or partitions/ -> FittedModel -> topics, trends, links -> Findings

`Findings` holds a `WordModel`, with which `inference` places new documents.

A *token* is one use of a word in a document. A *term* is a word's number in the corpus. An *entry* is one stored value
of a sparse table, such as the count of one term in one document. A `Table` is dense, with a column for each topic.
"""
