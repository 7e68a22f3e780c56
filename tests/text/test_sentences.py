"""Where sentences end."""

import pytest

from topicwire.text.sentences import split_sentences


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Sen. Lind and Lt. Col. J. Berg paid approx. 40 dollars on Oct. 3.|Nobody knew."),
        ("en", "The captain fled to Oslo.|Police followed him to the U.S.|They found nothing."),
        ("en", "The captain died aged 56.|Friends mourn him."),
        ("en", "The ferry was shown on the BBC.|Viewers gave up.|Subscribe today."),
        ("en", "He said: “It is over. We lost.”|Nobody answered."),
        ("de", "Am 3. Mai kamen rd. 40 Gäste bzw. Kunden, z.B. Anna, inkl. Kinder.|Baubeginn ist bald."),
        ("pl", "Przy ul. Długiej prof. Nowak zebrał ok. 40 tys. zł, m.in. od gen. Kowalskiego.|Policja milczy."),
        ("ru", "В г. Велмора на ул. Мира собралось ок. 40 человек.|Полиция молчит."),
        ("es", "La Dra. Ruiz pagó aprox. 40 euros en la av. Mayor.|Nadie lo vio."),
        ("fr", "M. Dupont a payé env. 40 euros av. Foch.|Personne ne le sait."),
        ("it", "Il dott. Rossi e il sen. Bianchi pagano ca. 40 euro.|Nessuno lo sa."),
        ("nl", "Volgens dhr. Jansen kwamen o.a. Piet en ca. 40 gasten.|Niemand wist het."),
        ("sv", "Bron kostar ca. 40 miljoner enligt bl.a. Anna Lind.|Bygget börjar snart."),
        ("cs", "Most stojí cca. 40 milionů, řekl ing. Novák z tzv. Velmory.|Stavba začne brzy."),
        ("ko", "여객선이 3.5km 앞에서 좌초했다.|승객은 모두 무사하다."),
        ("zh", "船长说：“渡轮搁浅了。乘客安全。”|救援已经开始。"),
        ("hi", "नौका फंस गई।|सभी यात्री सुरक्षित हैं।"),
        ("th", "เกิดเหตุไฟไหม้โกดังสินค้าที่เมืองเวลโมราเมื่อเช้าวันจันทร์ และเจ้าหน้าที่ดับเพลิงควบคุมเพลิงได้ภายในสองชั่วโมง"),
    ],
)
def test_sentences_end_only_at_the_bars(language, text):
    assert list(split_sentences(text.replace("|", " "), language)) == text.split("|")


@pytest.mark.parametrize("language", ["", "xx", "und"])
def test_an_unknown_language_has_sentences_too(language):
    assert list(split_sentences("Meli imekwama. Abiria wako salama.", language)) == [
        "Meli imekwama.",
        "Abiria wako salama.",
    ]
