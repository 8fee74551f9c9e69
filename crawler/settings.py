"""The Scrapy project. What keeps a crawl safe is in `crawler.components`, and goes with the spider."""

from crawler.workers.tuning import keep_numpy_to_one_thread

keep_numpy_to_one_thread()

BOT_NAME = "skimhound"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"
LOG_LEVEL = "INFO"
ADDONS = {"crawler.components.reactor.ReactorIfNeeded": 0}
