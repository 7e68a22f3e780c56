"""A stream's feeds as OPML 2.0, which feed readers import."""

from collections.abc import Iterable

import httpx
from lxml import etree

from topicwire.domain.feed import Feed
from topicwire.reports.rendering import fit_for_xml


def write_opml(stream: str, feeds: Iterable[Feed]) -> bytes:
    """Names and passwords are left out of the URLs."""
    root = etree.Element("opml", version="2.0")
    etree.SubElement(etree.SubElement(root, "head"), "title").text = f"topicwire: {stream}"
    folders = {"": etree.SubElement(root, "body")}
    for feed in feeds:
        path = ""
        for name in fit_for_xml(feed.folder).split("/") if feed.folder else ():
            outer, path = folders[path], f"{path}/{name}"
            if path not in folders:
                folders[path] = etree.SubElement(outer, "outline", text=name, title=name)
        url = httpx.URL(feed.url).copy_with(userinfo=b"")
        title = fit_for_xml(feed.title or url.host)
        etree.SubElement(folders[path], "outline", type="rss", text=title, title=title, xmlUrl=str(url))
    return bytes(etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True))
