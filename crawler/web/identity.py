"""How Skimhound names itself to the sites that it visits."""

from importlib.metadata import PackageNotFoundError, version

try:
    VERSION = version("skimhound")
except PackageNotFoundError:  # `scrapy crawl` in a checkout that is not installed
    VERSION = "0"

ROBOTS_TOKEN = "Skimhound"
"""The name that a robots.txt uses to address this crawler."""

USER_AGENT = f"{ROBOTS_TOKEN}/{VERSION} (focused crawler; obeys robots.txt)"
ACCEPT = "text/html,application/xhtml+xml;q=0.9,*/*;q=0.5"
