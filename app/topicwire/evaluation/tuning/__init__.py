"""Fitting the weights to one stream, from a labelled file or from its editors' corrections."""
