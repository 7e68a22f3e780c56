import os
import signal
import subprocess
import sys
from datetime import UTC, datetime
from functools import reduce

import pytest

from tests.support.news import invented_stream
from topicwire import Detector, Document, StreamSettings
from topicwire.cli import detection_run, second_core
from topicwire.cli.detection_run import DetectionRun
from topicwire.text.prepared import Languages


@pytest.fixture
def documents(monkeypatch):
    """The stream's language changes inside a batch, and with it that of the titles that are too short to tell."""
    monkeypatch.setattr(second_core, "_FIRST_DOCUMENTS", 12)
    monkeypatch.setattr(second_core, "_BATCH", 10)
    german = "Die Fähre ist am Morgen vor der Küste auf Grund gelaufen, und die Schlepper sind schon auf dem Weg"
    titles = [title for number in range(60) for title in (f"{german} {number}", german[4:], f"Bauern Kiel {number}")]
    later = datetime(2030, 1, 1, tzinfo=UTC)
    return [
        *invented_stream(seed=1, days=2, stories_a_day=6, most_documents=6),
        *(Document(id=f"de-{number}", title=title, published_at=later) for number, title in enumerate(titles)),
    ]


@pytest.fixture
def helpers(monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *given, **named: started.append(start(*given, **named)) or started[-1]
    )
    return started


def answers(documents, **options):
    run = DetectionRun(StreamSettings(), live=False, **options)
    run._arrival = datetime(2031, 1, 1, tzinfo=UTC)
    return list(run.final_answers(documents))


def test_the_answers_are_those_of_one_core(documents, helpers, capsys):
    assert answers(documents, has_second_core=True) == answers(documents)
    assert len(helpers) == 1
    assert capsys.readouterr().err == ""


def test_batches_on_one_core_give_the_answers_of_the_library(documents, monkeypatch):
    monkeypatch.setattr(detection_run, "_BATCH", 10)
    detector = Detector()
    one_by_one = [detector.assign(document, datetime(2031, 1, 1, tzinfo=UTC)) for document in documents]
    assert [answer.assignment for answer in answers(documents)] == one_by_one


def test_all_but_the_first_documents_come_prepared(documents):
    pairs = list(second_core.prepared_ahead(documents, Languages))
    assert [document for document, _ in pairs] == documents
    assert [prepared and prepared.document for _, prepared in pairs] == [None] * 12 + documents[12:]


def test_a_run_goes_on_alone_if_the_other_process_is_killed(documents, helpers, capsys):
    def killing():
        for number, document in enumerate(documents):
            if number == 45:
                os.kill(helpers[0].pid, signal.SIGKILL)
            yield document

    assert answers(killing(), has_second_core=True) == answers(documents)
    assert capsys.readouterr().err.count("goes on alone") == 1


def test_the_other_process_ends_with_a_run_that_is_given_up(documents, helpers):
    pairs = second_core.prepared_ahead(documents, Languages)
    next(pairs)
    pairs.close()
    assert helpers[0].returncode is not None


def test_it_ends_quietly_when_its_input_does_as_after_a_kill(documents, helpers, capfd):
    pairs = second_core.prepared_ahead(documents, Languages)
    next(pairs)
    helpers[0].stdin.close()
    assert helpers[0].wait(120) == 0
    assert capfd.readouterr().err == ""
    pairs.close()


def test_a_run_goes_on_alone_if_no_process_can_be_started(documents, monkeypatch, capsys):
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    assert answers(documents, has_second_core=True) == answers(documents)
    assert "goes on alone" in capsys.readouterr().err


def test_neither_a_deep_field_nor_a_library_that_prints_disturbs_it(documents, monkeypatch, capsys):
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")
    documents[30] = documents[30].model_copy(update={"embedding": reduce(lambda inner, _: [inner], range(2000), [])})
    assert all(prepared for _, prepared in list(second_core.prepared_ahead(documents, Languages))[12:])
    assert capsys.readouterr().err == ""
