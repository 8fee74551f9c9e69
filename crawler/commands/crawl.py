"""`scrapy crawl`, which for our spider ends a failure with one line and an exit status."""

import argparse
import sys

from scrapy.commands import crawl

from classifier.errors import InputError, SkimhoundError


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.options import CrawlOptions
        from crawler.spiders.focused import FocusedSpider
        from crawler.spiders.launch import run_in

        if args != [FocusedSpider.name]:
            super().run(args, opts)
            return
        assert self.crawler_process
        try:
            run_in(
                self.crawler_process, self._create_crawler(args[0]), CrawlOptions.from_arguments(opts.spargs)
            )
        except SkimhoundError as error:
            print("Error:", "".join(filter(str.isprintable, str(error))), file=sys.stderr)
            self.exitcode = 2 if isinstance(error, InputError) else 1
