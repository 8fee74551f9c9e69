"""A throw-away PostgreSQL cluster on loopback, which asks for a password."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support.ports import reserved_port

USER = "hound"
SECRET = "hush7hush"
"""A part of the password that is the same however that is encoded."""
PASSWORD = f"{SECRET} @/:?#%&'é{SECRET}"


class Cluster:
    def __init__(self):
        pytest.importorskip("psycopg")
        self._programs = _programs()
        # PostgreSQL will not run as root.
        self._owner = "postgres" if os.name == "posix" and os.geteuid() == 0 else None
        self._numbers = itertools.count()

    def __enter__(self):
        # Not under pytest's own folder, which another user cannot enter.
        self._folder = Path(tempfile.mkdtemp(prefix="skimhound-postgresql-"))
        self._data = self._folder / "data"
        (self._folder / "password").write_text(PASSWORD, "utf-8")
        if self._owner:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._owner)
        options = "--auth=scram-sha-256 --pwfile=password --encoding=UTF8 --locale=C --no-sync"
        self._run("initdb", f"--username={USER}", *options.split())
        self.port = reserved_port()
        with (self._data / "postgresql.conf").open("a", encoding="utf-8") as settings:
            settings.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n")
            settings.write("unix_socket_directories = ''\nfsync = off\n")
        self.start()
        return self

    def __exit__(self, *_):
        try:
            self.stop("immediate")
        finally:
            shutil.rmtree(self._folder)

    @property
    def log(self):
        return (self._folder / "log").read_text("utf-8", "replace")

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self, mode="fast"):
        """The mode `immediate` is as a crash."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def restart(self):
        self.stop()
        self.start()

    def url(self, database):
        return f"postgresql://{USER}:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{database}"

    def create_database(self, options=""):
        name = f"store{next(self._numbers)}"
        query(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def _run(self, program, *arguments):
        # A file, as the server would keep a pipe open.
        with tempfile.TemporaryFile() as output:
            command = [self._programs / program, f"--pgdata={self._data}", *arguments]
            done = subprocess.run(command, cwd=self._folder, user=self._owner, stdout=output, stderr=output)
            output.seek(0)
            assert done.returncode == 0, output.read().decode(errors="replace")


def query(url, sql, *parameters):
    """Parameters are marked with ?, as for SQLite."""
    import psycopg
    from psycopg.rows import dict_row

    with psycopg.connect(url, autocommit=True, row_factory=dict_row) as connection:
        marked = sql.replace("%", "%%").replace("?", "%s") if parameters else sql
        cursor = connection.execute(marked, parameters or None)
        return cursor.fetchall() if cursor.description else []


def _programs():
    on_debian = sorted(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3])
    )
    initdb = on_debian[-1] if on_debian else shutil.which("initdb")
    if initdb is None:
        pytest.skip("install PostgreSQL to run this check")
    return Path(initdb).resolve().parent
