"""Words, function words and names outside English."""

import pytest
import wordfreq
from hypothesis import given, settings
from hypothesis import strategies as st

from topicwire import Document
from topicwire.text.lexicon import Lexicon
from topicwire.text.prepared import Languages, prepare
from topicwire.text.terms import PLAIN, PROPER, count_terms
from topicwire.text.usage import word_frequencies


def terms_of(text, language):
    prepared = prepare(Document(text=text), Languages(language, "en"))
    terms, forms = count_terms(prepared.title, prepared.body)
    return dict(zip(prepared.words(forms), terms, strict=True))


def only_term(word, language):
    (term,) = terms_of(word, language).values()
    return term


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("zh", "中国的工厂发生了火灾", "中国 工厂 发生 火灾"),
        ("zh", "政府对中兴的罚款 幼儿园", "政府 中兴 罚款 幼儿园"),
        ("en", "工厂的火灾", "工厂 火灾"),
        ("ja", "繊維工場で起きた火災の従業員", "繊維 工場 火災 従業員"),
        ("th", "ตำรวจและธนาคารจะประกาศ", "ตำรวจ ธนาคาร ประกาศ"),
        ("lo", "ໄຟໄໝ້ໂຮງງານ", "ໄຟໄໝ້ ໂຮງງານ"),
        ("km", "អគ្គិភ័យឆេះរោងចក្រ", "អគ្គិភ័យ ឆេះ រោងចក្រ"),
        ("my", "စက်ရုံမီးလောင်", "စက်ရုံ မီးလောင်"),
        ("ko", "국가들은 공장에서 화재를 조사했습니다", "국가 공장 화재 조사"),
        ("ko", "마을 회의 고양이", "마을 회의 고양이"),
        ("hi", "नौका की दुर्घटना", "नौका दुर्घटना"),
        ("sw", "moto katika kiwanda cha nguo", "moto kiwanda nguo"),
        ("sr", "пожар је у фабрици", "пожар фабрици"),
    ],
)
def test_terms_are_words_less_function_words(language, text, words):
    assert list(terms_of(text, language)) == words.split()


@pytest.mark.parametrize(
    ("language", "name", "texts"),
    [
        ("zh", "泽连斯基", ["泽连斯基会见记者", "总统泽连斯基说"]),
        ("zh", "帕鲁", ["帕鲁市的居民", "地震摧毁了帕鲁"]),
        ("ja", "霧浜", ["霧浜市の工場", "工場の火事 霧浜"]),
        ("ja", "ペロシ", ["ナンシー・ペロシが発言", "議長のペロシは"]),
        ("ko", "스카르빅", ["여객선 스카르빅에서 좌초", "항구 스카르빅은", "항구 스카르빅"]),
        ("ar", "سكارفيك", ["جنوح عبارة قرب سكارفيك"]),
        ("hi", "स्कारविक", ["नौका दुर्घटना स्कारविक में"]),
    ],
)
def test_a_name_that_no_dictionary_has_stays_whole_and_is_a_name(language, name, texts):
    for text in texts:
        kinds = {word: term["kind"] for word, term in terms_of(text, language).items()}
        assert kinds[name] == PROPER
        assert all(kind == PLAIN for word, kind in kinds.items() if word in ("记者", "居民", "工場", "항구", "عبارة"))


@pytest.mark.parametrize(
    ("language", "written", "listed"),
    [
        ("zh", "經濟", "经济"),
        ("ar", "الحُكُومَة", "الحكومة"),
        ("ar", "الحكـــومة", "الحكومة"),
        ("he", "מֶמְשָׁלָה", "ממשלה"),
        ("tr", "Işık", "ışık"),
        ("ro", "şcoală", "școală"),
        ("sr", "влада", "vlada"),
        ("el", "Κόσμος", "κόσμος"),
    ],
)
def test_every_spelling_of_a_word_is_as_common(language, written, listed):
    assert only_term(written, language)["commonness"] == only_term(listed, language)["commonness"] > 40


def test_traditional_and_simplified_characters_are_one_term():
    assert only_term("經濟", "zh")["key"] == only_term("经济", "zh")["key"]


@pytest.mark.parametrize("code", sorted(wordfreq.available_languages("small")))
def test_the_everyday_words_of_each_list_are_found_in_it(code):
    language = "hr" if code == "sh" else code
    words = [word for word in list(word_frequencies(language))[300:500] if word.isalpha() or not word.isascii()]
    found = [term["commonness"] for term in terms_of(" ".join(words), language).values()]
    assert sum(commonness >= 45 for commonness in found) > 0.95 * len(found) > 50


@pytest.mark.parametrize(
    ("language", "short", "long"),
    [("sw", "meli", "wafanyakazi"), ("am", "ነው", "ኢትዮጵያውያን"), ("km", "នៅ", "អគ្គិភ័យ"), ("th", "คน", "พิพิธภัณฑ์")],
)
def test_without_a_list_short_words_are_common_and_long_ones_rare(language, short, long):
    assert only_term(short, language)["commonness"] >= 50
    assert only_term(long, language)["commonness"] <= 35


UNSPACED_TEXT = st.text("霧浜市工場员的了起きたペロシー・々공장에서는가ตำรวจๆ๑ໄໝ້ក្រ។မီး၊a1 。", min_size=1, max_size=30)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(UNSPACED_TEXT, min_size=2, max_size=4), st.sampled_from(["zh", "ja", "ko", "th"]))
def test_tokens_do_not_depend_on_what_was_read_before(texts, language):
    used = Lexicon(language)
    for text in texts:
        tokens = used.tokens(text, 99)
    fields = ["key", "commonness", "shape"]
    assert tokens[fields].tolist() == Lexicon(language).tokens(texts[-1], 99)[fields].tolist()
