"""The real multilingual model, in this process and behind a server. It is downloaded on the first run."""

import json
import os
from importlib.util import find_spec

import pytest

from tests.support.meanings import embeddings_page
from tests.support.servers import ApiProcess
from tests.support.site import running_site
from tests.support.wire import stream_name
from topicwire import Detector, Document, StreamSettings
from topicwire.encoders.local import LocalEncoder

pytestmark = pytest.mark.skipif(
    not (find_spec("sentence_transformers") or os.environ.get("REQUIRE_MODELS")),
    reason="it needs the extra `semantic`: run `make install-semantic`",
)

NEWS = [
    ("ferry", "en", "Ferry with 200 passengers runs aground off the Norwegian coast"),
    ("ferry", "de", "Fähre mit 200 Passagieren vor der norwegischen Küste auf Grund gelaufen"),
    ("bakers", "es", "Los panaderos van a la huelga por el precio de la harina"),
    ("volcano", "en", "Volcano erupts in Iceland and forces a town to evacuate"),
    ("bakers", "en", "Bakers go on strike over the price of flour"),
    ("volcano", "ru", "В Исландии началось извержение вулкана, город эвакуирован"),
    ("chess", "de", "Zwölfjährige gewinnt die Schachmeisterschaft"),
    ("ferry", "es", "Un ferri con 200 pasajeros encalla frente a la costa noruega"),
]
RECORDS = [{"title": title, "language": language} for _, language, title in NEWS]


def grouping(items):
    return [items.index(item) for item in items]


EXPECTED = grouping([story for story, *_ in NEWS])


def test_a_new_stream_joins_translations_from_its_second_document():
    detector = Detector(StreamSettings(encoder="multilingual"))
    assert grouping([detector.assign(Document(**record)).topic_id for record in RECORDS]) == EXPECTED


def test_loading_a_model_draws_no_progress_bar_in_a_log(capfd):
    LocalEncoder("multilingual").encode(["Ferry runs aground"])
    assert "%|" not in capfd.readouterr().err


def test_the_service_does_the_same_with_a_local_model_and_with_a_server(redis_url):
    model = LocalEncoder("multilingual")
    with running_site() as site:
        site.pages["/v1/embeddings"] = embeddings_page(lambda texts: [one.tolist() for one in model.encode(texts)])
        model.encode(["It is loaded before the service waits for it."])
        encoders = json.dumps({"remote": {"url": site.url("/v1/embeddings"), "model": "any"}})
        with ApiProcess(redis_url, encoders=encoders) as server:
            for encoder in ("multilingual", "remote"):
                stream = f"/v1/streams/{stream_name()}"
                server.client.put(stream, json={"encoder": encoder}, timeout=600).raise_for_status()
                answers = server.client.post(f"{stream}/documents/batch", json=RECORDS).json()["items"]
                assert grouping([answer["topic_id"] for answer in answers]) == EXPECTED


def test_a_missing_model_is_named_with_its_command(tmp_path):
    with pytest.raises(ValueError, match="hf download"):
        Detector(StreamSettings(encoder=str(tmp_path / "absent")))
