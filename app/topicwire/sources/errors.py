"""What can be wrong with input."""

STRAY_NUL = "it holds a NUL byte, which is no text: remove it, as with tr -d '\\000'"


class InvalidDocument(ValueError):
    """One record is not a usable document. `field` is None when the fault is the whole record's."""

    def __init__(self, field: str | None, cause: str) -> None:
        super().__init__(field, cause)
        self.field = field
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.field}: {self.cause}" if self.field else self.cause


class UnreadableFile(Exception):
    """A file cannot be opened. The message names it."""


class BrokenInput(ValueError):
    """A file or a feed cannot be read any further. `line` is None when the place is not known."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause, line)
        self.cause = cause
        self.line = line

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}" if self.line else self.cause
