"""Keeps users' text as text in a spreadsheet."""

_FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def as_text(cell: object) -> object:
    """A spreadsheet would run a cell that begins like a formula. After an apostrophe, it is text.

    >>> as_text("=1+1"), as_text("Ferry"), as_text(-0.5)
    ("'=1+1", 'Ferry', -0.5)
    """
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS) else cell
