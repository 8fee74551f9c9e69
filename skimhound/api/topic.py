"""`skimhound.Topic`"""

from collections.abc import Sequence
from contextlib import closing
from typing import Self

from classifier import page as inner
from classifier.errors import InputError, PageRefusedError
from classifier.model import Model
from classifier.processes import Helper
from classifier.public_page import Content, parsed, refuse_address
from classifier.topic import build_topic
from classifier.topic.stated import StatedTopic
from skimhound.api import arguments
from skimhound.api.arguments import Examples, Statement, StrPath, Texts
from skimhound.clashes import hidden_by
from storage.personal.models import open_model


class Topic:
    """What is wanted: in a few words, by example pages, as categories of the model, or by several of these.

    Examples that are URLs are fetched here. Threads can share a topic.
    """

    def __init__(
        self,
        about: str | None = None,
        like: Examples = (),
        unlike: Examples = (),
        categories: Texts = (),
        *,
        model: Model | StrPath | None = None,
    ) -> None:
        words, wanted, unwanted, names = arguments.statement(about, like, unlike, categories)
        if not ((words or "").strip() or wanted or names):
            raise InputError("A topic needs some words in about, pages in like, or categories.")
        self._model = model if model is None or isinstance(model, Model) else arguments.path("model", model)
        opened = self._model if isinstance(self._model, Model) else open_model(self._model)
        pages, other_pages = _read(wanted), _read(unwanted)
        self._statement = Statement(words, pages, other_pages, names)
        self._stated = StatedTopic(
            build_topic(
                opened, categories=names, about=(words or "").strip(), examples=pages, unlike=other_pages
            )
        )

    def relevance(self, page: Content, url: str = "") -> float:
        """From 0 to 1, for HTML, a PDF's bytes or a read page. It is on topic from 0.5."""
        refuse_address(page)
        try:
            read = parsed(page, url)
        except PageRefusedError:
            return 0.0
        model = self._stated.topic.model
        features = model.features(read)
        return self._stated.relevance(read, features, model.classify_page(read, features))

    def __deepcopy__(self, _: object) -> Self:
        """Scrapy copies its settings, which may hold a topic. It never changes."""
        return self

    def __repr__(self) -> str:
        return f"<Topic {self._stated.topic.description!r}>"


def _read(examples: Sequence[str | inner.Page]) -> tuple[inner.Page, ...]:
    pages = tuple(example for example in examples if not isinstance(example, str))
    if len(pages) == len(examples):
        return pages
    if not hidden_by("crawler"):
        return _read_sources(examples)
    # As in a Scrapy project of that name. Another process finds ours.
    with closing(Helper(__name__)) as helper:
        return helper.call(_read_sources, examples)


def _read_sources(examples: Sequence[str | inner.Page]) -> tuple[inner.Page, ...]:
    from crawler.inputs import read_examples
    from crawler.web.limits import DEFAULT_DELAY_SECONDS

    return tuple(page.detached() for page in read_examples(examples, DEFAULT_DELAY_SECONDS))
