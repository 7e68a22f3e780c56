"""The Redis server that `topicwire serve` starts when it is given none."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from topicwire.service.config import ServerConfig
from topicwire.store.embedded.program import EmbeddedServerError
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.errors import UnusableStore


@contextmanager
def with_store(config: ServerConfig) -> Iterator[ServerConfig]:
    """The configuration with a Redis URL in it. Raises `UnusableStore` if the embedded server cannot start."""
    with ExitStack() as stack:
        try:
            url = config.redis_url or stack.enter_context(embedded_redis(config.data_dir))
        except EmbeddedServerError as error:
            raise UnusableStore(str(error)) from None
        yield config.model_copy(update={"redis_url": url})
