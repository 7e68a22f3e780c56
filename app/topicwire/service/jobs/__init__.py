"""Work that users can follow and cancel."""
