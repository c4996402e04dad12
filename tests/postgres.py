"""A PostgreSQL server of the tests' own, on a Unix socket."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg


def find_programs():
    on_path = shutil.which("pg_ctl")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    return Path(on_path).parent if on_path else debian[-1].parent if debian else None


class Server:
    def __init__(self, programs, folder):
        self._programs, self._folder, self._numbers = programs, folder, count()
        self._owner = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._owner:
            shutil.chown(folder, self._owner)
        self._run("initdb", "-U", "tests", "-E", "UTF8", "--locale=C", "--no-sync")

    def control(self, action):
        options = f"-c listen_addresses='' -c unix_socket_directories={self._folder}"
        self._run("pg_ctl", action, "-w", "-m", "fast", "-l", "log", "-o", options)

    def new_database(self):
        name = f"store{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://tests:hunter2@/{name}?host={self._folder}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(
            command, user=self._owner, cwd=self._folder, check=True, stdout=subprocess.DEVNULL
        )


@contextmanager
def running(programs):
    with tempfile.TemporaryDirectory() as folder:  # short, as a socket's path must be
        server = Server(programs, folder)
        server.control("start")
        try:
            yield server
        finally:
            server.control("stop")
