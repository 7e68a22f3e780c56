from playwright.sync_api import expect
from redis import Redis

from tests.support.browser import rows, watched_page
from tests.support.servers import ApiProcess
from topicwire.service.process.health import MESSAGES
from topicwire.store.embedded.server import embedded_redis


def test_warnings_stand_above_the_page_while_they_apply(browser, tmp_path):
    with embedded_redis(tmp_path) as url, Redis.from_url(url) as redis:
        redis.config_set("maxmemory", 0)
        with ApiProcess(url, upkeep_seconds=0.1, lease_seconds=0.1) as server, watched_page(browser, server) as page:
            page.goto("/#/news")
            expect(rows(page, "Warnings")).to_have_text([MESSAGES["no_worker"], MESSAGES["no_memory_limit"]])
            redis.config_set("maxmemory", "1gb")
            expect(rows(page, "Warnings")).to_have_text([MESSAGES["no_worker"]])
