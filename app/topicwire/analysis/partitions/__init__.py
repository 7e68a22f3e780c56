"""The offline models of the DPM paper, which give each document one topic: spherical k-means, vMF and DPM.

Start at `partition.py`. *Memberships* are a table with a row for each document, holding its share in each topic.
"""
