"""A real Chromium, and pages that fail their test on any script error, policy violation or foreign request."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import Error, expect, sync_playwright

PATIENCE_MILLISECONDS = 60_000
# The shell is the same engine without the browser's own windows, and takes half the time.
_NAMES = (os.environ.get("CHROMIUM", "chromium-headless-shell"), "chromium", "chromium-browser", "google-chrome")
# No page needs a graphics card, or the pages that make up the full browser's address bar.
_FRUGAL = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,SpareRendererForSitePerProcess",
]

expect.set_options(timeout=PATIENCE_MILLISECONDS)


@contextmanager
def chromium():
    give_up = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
    if not (program := next(filter(None, map(shutil.which, _NAMES)), None)):
        give_up("the dashboard's tests need Chromium: install it, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=program, args=_FRUGAL)
        except Error as error:
            give_up(f"{program} does not start: {error.message}")
        with browser:
            yield browser


@contextmanager
def watched_page(browser, server, **options):
    address, faults = str(server.client.base_url), []
    with browser.new_context(base_url=address, locale="en-GB", **{"timezone_id": "UTC"} | options) as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        context.on("weberror", lambda event: faults.append(event.error))
        context.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        context.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        context.on("console", lambda line: _is_fault(line) and faults.append(line.text))
        yield context.new_page()
    assert not faults, faults


def _is_fault(line):
    """The browser logs every refused request as an error, and some are expected."""
    return line.type == "error" and not line.text.startswith("Failed to load resource")


@contextmanager
def held_requests(page, pattern):
    """Keeps matching requests from the server until the block ends. Gives a function that waits for the first."""
    held = []

    def wait():
        while not held:
            page.wait_for_timeout(20)

    page.route(re.compile(pattern), lambda route: held.append(route))
    yield wait
    for route in held:
        route.continue_()
    page.unroute(re.compile(pattern))


def rows(page, name):
    """The items of the list with this accessible name."""
    return page.get_by_role("list", name=name, exact=True).locator("> li")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
