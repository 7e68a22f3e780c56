"""The manual's links lead somewhere, and its paths and settings agree with the code."""

import json
import re
from pathlib import Path

import pytest

from topicwire import StreamSettings
from topicwire.service.config import ServerConfig

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "DEVELOPERS.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_within_the_repository_lead_somewhere(page):
    links = re.findall(r"\]\(([^):]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_architecture_names_only_paths_that_exist():
    paths = re.findall(r"`([\w/]+(?:/|\.py|\.lua))`", prose(ROOT / "docs/architecture.md"))
    folders = [ROOT, ROOT / "app/topicwire", ROOT / "app/topicwire/detection"]
    assert paths
    assert [path for path in paths if not any((folder / path).exists() for folder in folders)] == []


def test_every_server_setting_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    spellings = {name: f"TOPICWIRE_{name.upper()}|--{name.replace('_', '-')}" for name in ServerConfig.model_fields}
    assert [name for name, spelling in spellings.items() if not re.search(rf"({spelling})\b", manual)] == []


def test_every_stream_setting_is_listed_with_its_default():
    rows = re.findall(r"^\| `(\w+)` \| `([^`]+)` \|", (ROOT / "docs/settings.md").read_text(), re.MULTILINE)
    assert {name: json.loads(default) for name, default in rows} == StreamSettings().model_dump(mode="json")
