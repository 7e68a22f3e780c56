"""Keeps users' text as text in a spreadsheet."""

import re

# Apostrophes count too, so that the one that is added can be told from the text's own.
_LIKE_A_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")


def as_text(cell: object) -> object:
    """A spreadsheet would run a cell that begins like a formula. After an apostrophe, it is text.

    >>> as_text("=1+1"), as_text("Ferry"), as_text(-0.5)
    ("'=1+1", 'Ferry', -0.5)
    """
    return f"'{cell}" if isinstance(cell, str) and _LIKE_A_FORMULA.match(cell) else cell


def as_written(cell: str) -> str:
    """The text that `as_text` was given.

    >>> as_written("'-5%"), as_written("'Enough' says mayor")
    ('-5%', "'Enough' says mayor")
    """
    return cell.removeprefix("'") if _LIKE_A_FORMULA.match(cell) else cell
