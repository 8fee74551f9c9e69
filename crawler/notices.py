"""What a user should hear at once. `skimhound crawl` prints these, and under Scrapy they go to its log."""

import logging

notices = logging.getLogger(__name__)
