"""A user's own Scrapy project, in a folder, whose commands and scripts run in a process of their own."""

import json
import os
import subprocess
import sys
from itertools import count

from tests.support.commands import PROJECT

_QUICK_START = """
import atexit, gc
gc.set_threshold(50_000)
atexit.register(gc.freeze)
"""

# Only these names are found, and all on loopback.
_STUB_DNS = """
import socket
def look_up(host, port, *_, **__):
    host = host.decode() if isinstance(host, bytes) else host
    if host not in ("127.0.0.1", "localhost", "intranet.test", "inside.test"):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")
    return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", int(port or 0)))]
socket.getaddrinfo = look_up
# Twisted's own look-up, which lacks the seed's name: its handlers must take the address that was checked.
socket.gethostbyname = lambda host: look_up(host.replace("intranet", "unknown"), 0)[0][4][0]
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.db = None
        self.environment = {"no_proxy": "*"}
        self._numbers = count()
        (folder / "mine").mkdir(parents=True)
        self.write("scrapy.cfg", "[settings]\ndefault = mine.settings\n")
        self.write("mine/__init__.py", "")
        self.write("sitecustomize.py", _QUICK_START + _STUB_DNS)
        self.set()

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def set(self, **settings):
        usual = {"SPIDER_MODULES": ["crawler.spiders"], "COMMANDS_MODULE": "crawler.commands"}
        settings = usual | {"LOG_LEVEL": "INFO"} | settings
        self.write("mine/settings.py", "".join(f"{name} = {value!r}\n" for name, value in settings.items()))

    def start(self, *arguments):
        paths = os.pathsep.join([str(self.folder), str(PROJECT)])
        environment = os.environ | {"PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": "1"} | self.environment
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder, env=environment, **pipes)

    def python(self, *arguments, status=0):
        """Gives the standard error."""
        with self.start(*arguments) as process:
            try:
                _, log = process.communicate(timeout=120)
            finally:
                process.kill()
        assert process.returncode == status, log
        assert "Traceback" not in log, log
        return log

    def command(self, seed, *more, **options):
        """`scrapy crawl focused`: for Health, at full speed and in a new store, unless told otherwise."""
        self.db = options.get("db") or self.folder / f"{next(self._numbers)}.db"
        options = {"seeds": seed, "topic": "Health", "delay": 0, "db": self.db} | options
        return "-m", "scrapy", "crawl", "focused", *(f"-a{name}={options[name]}" for name in options), *more

    def crawl(self, seed, *more, status=0, **options):
        return self.python(*self.command(seed, *more, **options), status=status)

    def skimhound(self, seed, *more, status=0, **settings):
        """`skimhound crawl`, likewise."""
        self.db = self.folder / f"{next(self._numbers)}.db"
        texts = {
            name: json.dumps(value) if isinstance(value, dict) else value for name, value in settings.items()
        }
        given = [f"--set={name}={text}" for name, text in texts.items()]
        options = "--topic", "Health", "--delay", 0, "--db", self.db
        return self.python("-m", "skimhound", "crawl", seed, *options, *given, *more, status=status)


def warnings_in(log):
    return [line for line in log.splitlines() if "The setting " in line]
