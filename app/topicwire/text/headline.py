"""A headline without what wires and outlets wrap around it."""

import re

_LONGEST_HEADLINE = 200
# With an ellipsis it fits the 300 characters that a chat message shows.
_LONGEST_SENTENCE = 299
_LONGEST_TAGS = 30
_LONGEST_OUTLET_WORDS = 5
_SHORTEST_HEADLINE_WORDS = 3
# A list, because any other prefix may be the subject: "Oslo: two hurt in fire".
_TAGS = (
    r"breaking(?: news)?|update[ds]?|exclusive|live(?: updates)?|watch|video|photos?|urgent|flash|alert|just in"
    r"|developing|analysis|opinion|report|corrected|refile|rpt|wrapup|factbox|brief|rt @\w+"
    r"|eil(?:meldung)?|última hora|urgente|en direct|direct|vidéo|vídeo|ultim'ora|срочно|快讯|速報"
)
_PREFIX = re.compile(
    rf"^(?:[\[(【](?:{_TAGS})[\])】]:?\s*|(?:{_TAGS})(?: \d+\s*[:|–—-]|\s*[:：|–—]|\s+-|(?-i:(?<=[A-Z])-))\s*)+", re.I
)
_ONLY_TAGS = re.compile(rf"(?:\W*(?:{_TAGS})){{0,3}}\W*", re.I)
_SUFFIX = re.compile(r"\s+(?:[|–—·•»-]|::)\s+(?!.*\s(?:[|–—·•»-]|::)\s)(.+)$")
# Chinese and Japanese sites append their name, search words and "(photos)" without spaces.
_UNSPACED_SUFFIX = re.compile(
    r"(?<=.{10})(?:(?:(?:[|｜_]| - )[^|｜_，,：: ]{1,12})+"
    r"|-(?:[^,，\s]{1,12},){2,}[^,，\s]*|[(（【](?:[组組多]?[图圖]|视频)[)）】])$"
)
_HAN = re.compile("[\u3400-\u9fff]")
# Words that deny, doubt or attribute. The part of a headline that has one is never dropped.
HEDGE = re.compile(
    r"\b(?:den(?:y|ies|ied|ying|ial)|sa(?:ys?|id|ying)|claim\w*|alleg\w+|according|report(?:s|ed|edly|ing)?|rumou?rs?"
    r"|opinion|satire|false|fake|hoax|untrue|unconfirmed|no|not|never|but|if|unless|pending)\b"
    r"|否[认認定]|[谣謠]|不[实實]",
    re.I,
)
# Controls, marks of direction and invisible characters. The two joiners stay: Persian and emoji need them.
_CONTROL = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ufff9-\ufffc]"
)
# After three small letters or digits of any script, so not after "U.S." or "Gov.".
_FIRST_SENTENCE = re.compile(
    r".{30,}?(?:[^\W_A-ZА-Я]{3}(?: \.(?= [A-Z])|[.!?؟][\"”]?(?=\s[^a-zа-я]))|[。！？।۔][”」]?)|.+"
)
_LINK = re.compile(r"(?:https?://|pic\.twitter\.com/)\S*|\bht{1,2}p?s?:?/?\s?(?:…|\.\.\.)$")
_SIGN_OF_POST = re.compile(r"(?:^|\s)[@#][^\W\d]|https?://")
_ADDRESSEES = re.compile(r"^(?:[\s.\"“]*(?:[RM]T:? ?@\w+:?|@\w+:|@\w+(?= @)))+\s*", re.I)
_POST_ENDING = re.compile(r"(?:\(?\b(?:via|v[ií]a|cc|by):? @\w+\)?|(?<=[.!?] )[^\s.!?]+(?: [^\s.!?]+)?:)$", re.I)
_MORE_HASHTAGS = re.compile(r"(#\w+ #\w+)(?: [#@]\w+)+$")
# A headline and the start of its article, which the post's limit cut off.
_CUT_OFF = re.compile(r"(.{25,})(?::|[a-z]{3}\.(?= [A-Z])|[!?]| [-–—|]) .*(?:…|\.\.\.)$")


def one_line(text: str) -> str:
    """With single spaces and no control characters."""
    return " ".join((text if text.isprintable() else _CONTROL.sub("", text)).split())


def bare_headline(title: str, source: str | None = None) -> str:
    """The title on one line, less tags before it and the outlet's name around it.

    >>> bare_headline("UPDATE 2-Ferry runs aground off Skarvik | Coastal Post")
    'Ferry runs aground off Skarvik'
    """
    return _shortened(_unwrapped(title, source), _LONGEST_HEADLINE)


def shown_headline(title: str, bare: str, text: str) -> str:
    """The headline for people, given the title and its bare form. It keeps what a hedge around that says.

    >>> shown_headline("Report: Mayor of Skarvik resigns | Coastal Post", "Mayor of Skarvik resigns", "")
    'Report: Mayor of Skarvik resigns'
    >>> shown_headline("Live updates", "Live updates", "A ferry is aground off Skarvik.")
    'A ferry is aground off Skarvik.'
    """
    if _ONLY_TAGS.fullmatch(bare):
        return opening_sentence(text) or bare
    if title != bare:
        before, _, after = one_line(title[: 4 * _LONGEST_HEADLINE]).partition(bare)
        if after and HEDGE.search(ending := after.partition(" | ")[0]):
            bare += ending
        if len(before) < _LONGEST_TAGS and HEDGE.search(before):
            bare = before + bare
    suffix = _UNSPACED_SUFFIX.search(bare) if _HAN.search(bare) else None
    return bare[: suffix.start()] if suffix and not HEDGE.search(suffix[0]) else bare


def opening_sentence(text: str) -> str:
    """What stands in for the headline of a document that has none: its first sentence, or a short post's own words.

    >>> opening_sentence("RT @coastpost: Ferry aground off #Skarvik https://t.example/a1 via @fjordnews")
    'Ferry aground off #Skarvik'
    """
    opening = one_line(_first_lines(text))
    if len(text) <= _LONGEST_SENTENCE and _SIGN_OF_POST.search(opening):
        opening = _own_words(opening)
    elif sentence := _FIRST_SENTENCE.match(opening):
        opening = sentence[0]
    bare = _unwrapped(opening, None)
    is_hedged = bare != opening and HEDGE.search(opening.replace(bare, " "))
    return _shortened(opening if is_hedged else bare, _LONGEST_SENTENCE)


def _own_words(post: str) -> str:
    """The longest stretch between links, less who is quoted or thanked, and less a sentence that was cut off."""
    words = max(_LINK.split(_ADDRESSEES.sub("", post)), key=lambda part: len(re.sub(r"[#@]\w+|\W", "", part))).strip()
    if (whole := _CUT_OFF.match(words)) and not HEDGE.search(words, whole.end(1)):
        words = words[: words.index(" ", whole.end(1))]
    words = _MORE_HASHTAGS.sub(r"\1", _POST_ENDING.sub("", words).rstrip(" :|–—>-"))
    return words.lstrip(" :|–—") or post


def _unwrapped(title: str, source: str | None) -> str:
    headline = one_line(title[: 4 * _LONGEST_HEADLINE])
    if source and headline.casefold().startswith(source.casefold() + ": "):
        headline = headline[len(source) + 2 :]
    headline = _PREFIX.sub("", headline) or headline
    while (suffix := _SUFFIX.search(headline)) and _is_outlet(suffix[1], headline[: suffix.start()], source):
        headline = headline[: suffix.start()]
    return headline


def _first_lines(text: str) -> str:
    opening = text[: 4 * _LONGEST_HEADLINE].strip()
    line, _, rest = opening.partition("\n")
    # A line that the next one continues was only wrapped.
    return line if len(line) >= 20 and not rest.lstrip()[:1].islower() else opening


def _is_outlet(ending: str, rest: str, source: str | None) -> bool:
    if source and ending.casefold() == source.casefold():
        return True
    words = ending.split()
    is_name = all(not word[0].islower() or len(word) <= 3 or "." in word for word in words)
    return (
        is_name
        and len(words) <= _LONGEST_OUTLET_WORDS
        and len(rest.split()) >= max(_SHORTEST_HEADLINE_WORDS, len(words))
    )


def _shortened(headline: str, longest: int) -> str:
    if len(headline) <= longest:
        return headline
    start = headline[:longest]
    return (start.rpartition(" ")[0] or start) + "…"
