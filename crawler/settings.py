"""The Scrapy project. What keeps a crawl safe is in `crawler.components`, and goes with the spider."""

import os
import sys
from pathlib import Path

from crawler.workers.tuning import keep_numpy_to_one_thread


def _refuse_to_hide_a_project() -> None:
    """`scrapy` puts a project's folder last on the path, so one called `crawler` would get these settings."""
    if os.environ.get("SCRAPY_SETTINGS_MODULE", "").partition(".")[0] != "crawler":
        return
    for folder in map(Path, sys.path):
        is_project = os.path.isfile(folder / "scrapy.cfg") and os.path.isdir(folder / "crawler")  # noqa: PTH112, PTH113
        if is_project and not (folder / "crawler" / "spiders" / "focused.py").exists():
            sys.exit(
                'Error: Skimhound\'s package "crawler" hides your project of that name. '
                f'In {folder.absolute()}, run "python -m scrapy" in place of "scrapy", or rename the project.'
            )


_refuse_to_hide_a_project()
keep_numpy_to_one_thread()

BOT_NAME = "skimhound"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"
LOG_LEVEL = "INFO"
ADDONS = {"crawler.components.reactor.ReactorIfNeeded": 0}
