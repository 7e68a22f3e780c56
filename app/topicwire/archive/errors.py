"""What can go wrong with the archive. The messages are fit to show to a caller."""


class ArchiveUnavailable(Exception):
    """The database is away, full, locked or of a newer release."""


class QueryTooSlow(Exception):
    field = "q"
