"""The codes by which languages are known."""

from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, WithJsonSchema

AUTO = "auto"
_LONGEST_TAG = 35


def language_code(tag: str) -> str | None:
    """The usual code of a tag's language, or None if it names none.

    >>> [language_code(tag) for tag in ("eng", "DE", "en-GB", "pt_BR", "ceb", "zz", "jp", "und", "English")]
    ['en', 'de', 'en', 'pt', 'ceb', None, None, None, None]
    """
    return _code_of(tag.strip()) if 0 < len(tag) <= _LONGEST_TAG else None


@lru_cache(maxsize=1024)
def _code_of(tag: str) -> str | None:
    from babel.localedata import exists  # Both are slow to load, and most commands need neither.
    from langcodes import Language, tag_is_valid

    bare = tag.replace("_", "-").partition("-")[0]
    if not (bare.isalpha() and tag_is_valid(bare)):
        return None
    code = Language.get(bare).prefer_macrolanguage().language
    # Nearly any three letters are some language's code, so a slip such as `enu` or `spn` would pass for one.
    return code if code and (len(code) == 2 or exists(code)) else None


def _chosen(tag: str) -> str:
    if code := AUTO if tag.lower() == AUTO else language_code(tag):
        return code
    raise ValueError(f"{tag[:_LONGEST_TAG]!r} is not a known language: give a code such as en, de or pt-BR, or auto")


_AS_GIVEN_BACK = WithJsonSchema({"type": "string", "pattern": "^(auto|[a-z]{2,3})$"}, mode="serialization")
LanguageChoice = Annotated[str, AfterValidator(_chosen), _AS_GIVEN_BACK]
