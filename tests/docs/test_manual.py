"""The manual's links lead somewhere, and its paths, settings and lists agree with the code."""

import json
import re
from typing import get_args

import pytest

from tests.promises.interface import present_interface
from tests.support.manual import PAGES, ROOT
from topicwire import StreamSettings
from topicwire.domain.event import EventType
from topicwire.domain.field_names import USUAL_NAMES
from topicwire.service.config import ServerConfig

MANUAL = "".join(page.read_text() for page in PAGES)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def missing_from(name, words):
    text = (ROOT / "docs" / name).read_text()
    return [word for word in words if f"`{word}`" not in text]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_within_the_repository_lead_somewhere(page):
    links = re.findall(r"\]\(([^):]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("name", ["docs/architecture.md", "DEVELOPERS.md"])
def test_pages_for_developers_name_only_paths_that_exist(name):
    paths = re.findall(r"`([a-z_/]+(?:/|\.py|\.lua))`", prose(ROOT / name))
    folders = [ROOT, ROOT / "app/topicwire", ROOT / "app/topicwire/detection"]
    assert paths
    assert [path for path in paths if not any((folder / path).exists() for folder in folders)] == []


def test_every_server_setting_is_in_the_manual():
    spellings = {name: f"TOPICWIRE_{name.upper()}|--{name.replace('_', '-')}" for name in ServerConfig.model_fields}
    assert [name for name, spelling in spellings.items() if not re.search(rf"({spelling})\b", MANUAL)] == []


def test_the_manual_names_only_variables_that_are_read():
    read = {*ServerConfig.model_fields, "api_key", "stream", "url"}
    assert {name.lower() for name in re.findall(r"TOPICWIRE_(\w+)", MANUAL)} <= read


def test_every_stream_setting_is_listed_with_its_default():
    rows = re.findall(r"^\| `([a-z_]+)` \| `([^`]+)` \|", (ROOT / "docs/settings.md").read_text(), re.MULTILINE)
    assert {name: json.loads(default) for name, default in rows} == StreamSettings().model_dump(mode="json")


def test_every_event_type_and_error_code_is_listed():
    codes = [subject.removeprefix("error ") for subject in present_interface() if subject.startswith("error ")]
    assert codes
    assert missing_from("api.md", [*get_args(EventType), *codes]) == []


def test_every_usual_field_name_is_listed():
    assert missing_from("input.md", " ".join(USUAL_NAMES.values()).split()) == []
