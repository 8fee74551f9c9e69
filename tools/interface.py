"""Lists the public names of this checkout, each as one line of text."""

import inspect
from collections.abc import Iterator
from dataclasses import fields

import click
import sqlalchemy

import skimhound
from crawler.options import CrawlOptions
from extension.server.app import make_app
from skimhound.cli import COMMANDS, cli
from storage.store import Store
from storage.views import VIEWS


def public_names(store: Store) -> list[str]:
    return sorted({*_commands(), *_spider(), *_python(), *_routes(store), *_views(store)})


def _commands() -> Iterator[str]:
    for name in COMMANDS:
        yield f"command {name}"
        for option in cli.get_command(click.Context(cli), name).params:
            if isinstance(option, click.Option) and not option.hidden:
                yield from (f"command {name} {flag}" for flag in (*option.opts, *option.secondary_opts))
                choices = getattr(option.type, "choices", ())
                yield from (f"command {name} {option.opts[-1]} {choice}" for choice in choices)


def _spider() -> Iterator[str]:
    yield from (f"spider argument {field.name}" for field in fields(CrawlOptions))
    if CrawlOptions.from_arguments({"crawl": "x"}).name == "x":
        yield "spider argument crawl"


def _python() -> Iterator[str]:
    model = skimhound.load_model()
    yield from (f"python skimhound.{name}" for name in skimhound.__all__)
    for function in (skimhound.load_model, model.classify):
        for place, name in enumerate(inspect.signature(function).parameters):
            yield f"python {function.__name__} argument {place} {name}"
    crawl, topic = skimhound.Crawl, skimhound.Topic
    functions = skimhound.crawl, skimhound.open_crawl, skimhound.read, topic, topic.relevance
    for function in (*functions, crawl.results, crawl.why, crawl.mark):
        for place, parameter in enumerate(inspect.signature(function).parameters.values()):
            where = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else place
            yield f"python {function.__qualname__} argument {where} {parameter.name}"
    for each in (crawl("a.db", "a"), skimhound.read("")):
        yield from (f"python {type(each).__name__}.{name}" for name in dir(each) if not name.startswith("_"))
    yield from (f"python model.{name}" for name in ("name", "categories") if hasattr(model, name))
    verdict = model.classify("")
    yield from (f"verdict {name}" for name in verdict.to_dict() if hasattr(verdict, name))


def _routes(store: Store) -> Iterator[str]:
    app = make_app(skimhound.load_model(), "built-in", store, "token", print)
    for route in app.router.routes():
        if route.method != "HEAD":
            yield f"route {route.method} {route.resource.canonical}"


def _views(store: Store) -> Iterator[str]:
    for view in VIEWS:
        yield from (
            f"view {view} {column['name']}" for column in sqlalchemy.inspect(store.engine).get_columns(view)
        )
