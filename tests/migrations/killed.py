"""Run as a module: a migration that gets `kill -9` just before its nth write to either store. With 0 it ends."""

import asyncio
import os
import signal
import sys
from itertools import count

from tests.promises.stored import NAME
from topicwire.archive.database import Database
from topicwire.migrations.format_2 import migrate
from topicwire.migrations.formats import is_of_older_format
from topicwire.migrations.shelves import drop_emptied_shelves
from topicwire.service.config import ServerConfig
from topicwire.service.process.stores import opened_archive
from topicwire.store.repairs import Repair, repairing
from topicwire.store.streams import read_meta


def _die_at(last):
    numbers = count(1)

    def counted(write):
        def write_or_die(*arguments):
            if next(numbers) == last:
                os.kill(os.getpid(), signal.SIGKILL)
            return write(*arguments)

        return write_or_die

    Database.writing, Repair.write, Repair.finish = map(counted, (Database.writing, Repair.write, Repair.finish))


async def _migrate():
    async with opened_archive(ServerConfig()) as archive:
        await archive.pairing.check()
        if is_of_older_format(await read_meta(archive.store, NAME)):
            async with repairing(archive.store, NAME, "migration", b"") as repair:
                await migrate(archive, repair, accepts_loss=False)
        await drop_emptied_shelves(archive)


if __name__ == "__main__":
    _die_at(int(sys.argv[1]))
    asyncio.run(_migrate())
