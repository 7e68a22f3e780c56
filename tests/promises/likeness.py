"""Compares what this version answers with what a release did."""

import json

import pytest

from tests.promises.allowed_breaks import GONE_FIELDS
from topicwire.domain.digests import erased_id, id_digest


def assert_holds(new, old, path):
    """`new` may have further fields."""
    if isinstance(old, dict):
        for name, value in old.items():
            if name == "keywords":
                assert_keywords_hold(new[name], value, f"{path}.{name}")
            elif name not in GONE_FIELDS:
                assert_holds(new[name], value, f"{path}.{name}")
    elif isinstance(old, list):
        for number, pair in enumerate(zip(new, old, strict=True)):
            assert_holds(*pair, f"{path}[{number}]")
    else:
        assert new == (pytest.approx(old, rel=1e-4, abs=1e-9) if isinstance(old, float) else old), path


def assert_keywords_hold(new, old, path):
    """Since 0.3.0, stored keywords are sifted and spelt when they are read. Most must stay, in their order."""
    stems = [[word.casefold()[:4] for word in words] for words in (new, old)]
    rest = iter(stems[1])
    assert all(stem in rest for stem in stems[0]), path
    assert 2 * len(new) >= len(old), path


def without_ids(answers, erased_ids):
    """Before 0.3.0, events and copies went on naming an erased document. Now a digest must stand in its place."""
    text = json.dumps(answers)
    for id in erased_ids:
        text = text.replace(json.dumps(id), json.dumps(erased_id(id_digest(id))))
    return json.loads(text)


def without_cursors(export):
    """A restore begins another history, so an export's cursors are new."""
    return [{name: value for name, value in line.items() if name != "cursor"} for line in export]
