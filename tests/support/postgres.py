"""A real PostgreSQL in a folder of its own, reached by a socket in that folder."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import psycopg


def find_programs():
    """The folder that has `initdb`. Debian keeps it off PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self, folder):
        self.folder = folder
        # It refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--username=topicwire", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")

    def start(self, port=None):
        """With a port, it also listens on loopback."""
        address = f"-h 127.0.0.1 -p {port}" if port else "-h ''"
        self._run("pg_ctl", "start", "--log=log", f"--options={address} -k {self.folder} -c fsync=off")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def new_database(self):
        """Its URL."""
        name = f"d{uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://topicwire@/{database}?host={self.folder}&port=5432"

    def _run(self, program, *arguments):
        command = [find_programs() / program, "--pgdata=data", *arguments]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        subprocess.run(command, cwd=self.folder, env=environment, user=self._user, check=True, capture_output=True)


@contextmanager
def running_postgres(port=None):
    with TemporaryDirectory(prefix="topicwire-") as folder:
        server = Postgres(Path(folder))
        server.start(port)
        try:
            yield server
        finally:
            server.stop()
