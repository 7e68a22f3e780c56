"""An analysis as a web page."""
