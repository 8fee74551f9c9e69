"""A topic is what a crawl wants. It gives each page a relevance, and is stored with the crawl."""

from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from statistics import fmean
from typing import Any

import numpy as np

from classifier.arrays import Floats, logistic
from classifier.errors import InputError
from classifier.kinds.decision import entries_of
from classifier.languages.glossary import Glossary
from classifier.model import Model
from classifier.page import Link, Page, Summary
from classifier.topic.about import Phrase, phrases_of, profile_of_words
from classifier.topic.links import deciding_words, glossary_for, link_logits, link_words, with_teasers
from classifier.topic.profile import Profile, mean_profile, profile_of, weighed_profile
from classifier.topic.senses import stem, stems_in
from classifier.topic.similarity import Similarity, similarity_to_examples, similarity_to_words
from classifier.topic.sketch import NAMED_RELEVANCE, Match, Sketch, sketch_page
from classifier.verdict import Verdict
from classifier.weighting.tokens import tokenize
from classifier.weighting.vectorizer import Features

__all__ = ["Topic", "build_topic", "match_categories", "restore_topic"]

_CATEGORY_WORDS = 1000
_MOST_EXAMPLES = 200
_BEST_ENTRIES = 3
_HEADLINE_WORDS = 3
# In log-odds. A headline cannot be as like a topic as the page that it leads to.
_FEW_WORDS_ALLOWANCE = 1.0


@dataclass(frozen=True)
class Topic:
    """What the user stated, which never changes by itself. A `Revision` adds what a crawl learns."""

    model: Model
    description: str
    categories: tuple[str, ...]
    similarities: tuple[Similarity, ...]
    """To the topic's words, to its examples, or both."""
    profile: Profile
    """What its links should be like."""
    phrases: tuple[Phrase, ...] = ()
    """The user's own words, as commas part them."""
    examples: tuple[str, ...] = ()
    """The URLs of the pages that it was formed from."""
    unlike: tuple[Sketch, ...] = ()
    """Pages that the user does not want."""
    alternatives: tuple[str, ...] = ()
    """Categories that are enough by themselves, in a topic that was extended."""
    is_revisable: bool = True
    """Not if the first release stored it, until the user marks a page or rescores."""
    threshold: float = 0.5
    is_glossed: bool = True
    """Not if it was made before there were glossaries. It then goes on matching a page's own words."""

    def profile_of(self, page: Page, features: Features | None = None) -> Profile:
        features = features or self.model.features(page)
        return profile_of(page, features, self.model.vectorizer.weighting, self.is_glossed)

    def match(self, page: Page, own: Profile, verdict: Verdict, summaries: Sequence[Summary] = ()) -> Match:
        """Words and examples describe one topic together; categories then narrow it.

        A thin page is as relevant as its `own` words are, or as the `summaries` of its linked pages together.
        """
        by_category = self._category_relevance(verdict, self.categories) if self.categories else 1.0
        if not self.similarities:
            return Match(by_category)
        said = [] if summaries and not page.text else [own]
        if summaries:
            linked = [summary.text for summary in summaries]
            said.append(self.profile_of(Page(title=page.title, text=" ".join([page.text, *linked]))))
        least = self._category_relevance(verdict, self.alternatives) if self.alternatives else 0.0
        return Match(
            max(map(self._similarity, said)),
            by_category,
            least,
            names_topic=self._is_named_by(page, own.glossary),
        )

    def match_with_entries(
        self, page: Page, own: Profile, verdict: Verdict, summaries: Sequence[Summary] = ()
    ) -> Match:
        """As `match`, but a listing is at least as relevant as what it lists."""
        match = self.match(page, own, verdict, summaries)
        if verdict.kind != "listing":
            return match
        by_entries = self.listing_relevance(entries_of(page), page.text)
        return match._replace(is_listing=True, floor=max(match.floor, by_entries))

    def link_logits(self, links: Sequence[Link]) -> Floats:
        return link_logits(self.profile, links, self.is_glossed)

    def link_affinity(self, links: Sequence[Link]) -> Sequence[float]:
        """From 0 to 1 for each link, by its anchor, its URL and the words around it."""
        affinities: list[float] = logistic(self.link_logits(links)).tolist()
        return affinities

    def listing_relevance(self, links: Sequence[Link], text: str = "") -> float:
        """A listing is as relevant as its best entries: the best few together, or one with enough words.

        An entry with the user's very words is enough too. The `text` gives each entry's teaser.
        """
        entries = with_teasers(links, text)
        order = np.argsort(-self.link_logits(entries), kind="stable")[:_BEST_ENTRIES].tolist()
        best = [entries[index] for index in order]
        said = [
            self._without_stray_word(f"{link_words(link.url, link.anchor)} {link.context}") for link in best
        ]
        is_telling = [len(f"{link.anchor} {link.context}".split()) >= _HEADLINE_WORDS for link in best]
        pages = [Page(text=words) for words in (" ".join(said), *compress(said, is_telling))]
        features, parts = list(map(self.model.features, pages)), []

        def by_category(names: Sequence[str]) -> float:
            verdicts = map(self.model.classify_page, pages, features)
            return max(self._category_relevance(verdict, names) for verdict in verdicts)

        if self.categories:
            parts.append(by_category(self.categories))
        if self.similarities:
            profiles = map(self.profile_of, pages, features)
            likest = max(self._similarity(profile, _FEW_WORDS_ALLOWANCE) for profile in profiles)
            glossary = glossary_for(" ".join(said)) if self.is_glossed and self.phrases else None
            is_named = self._is_named_in((link.anchor for link in best), glossary)
            parts.append(max(likest, NAMED_RELEVANCE * is_named))
        return round(max(min(parts), by_category(self.alternatives) if self.alternatives else 0), 4)

    def deciding_words(self, text: str) -> list[str]:
        """The words of `text` that speak most for the topic, as it spells them."""
        return deciding_words(self.profile, text, self.is_glossed)

    def to_dict(self) -> dict[str, Any]:
        similarities = [
            {
                "stems": dict(stems),
                "meaning": meaning.tolist(),
                "languages": list(languages),
                "weights": weights,
            }
            for (stems, meaning, languages), *weights in self.similarities
        ]
        return {
            "description": self.description,
            "categories": list(self.categories),
            "alternatives": list(self.alternatives),
            "likenesses": similarities,
            "phrases": list(self.phrases),
            "examples": list(self.examples),
            "unlike": [b64encode(sketch).decode() for sketch in self.unlike],
            "is_glossed": self.is_glossed,
        }

    def _is_named_by(self, page: Page, glossary: Glossary | None) -> bool:
        return page.url in self.examples or self._is_named_in((page.title, *page.headings[:1]), glossary)

    def _is_named_in(self, titles: Iterable[str], glossary: Glossary | None) -> bool:
        names = [set(stems_in(title, glossary)) for title in titles if self.phrases]
        return any(phrase.keys() <= name for phrase in self.phrases for name in names)

    def _without_stray_word(self, entry: str) -> str:
        """An entry that has only one of the user's words, and a common one, must do without it."""
        tokens = tokenize(entry) if self.phrases else []
        shared = [(phrase, word) for phrase in self.phrases for word in phrase.keys() & map(stem, tokens)]
        if len(shared) != 1:
            return entry
        ((phrase, word),) = shared
        is_common = phrase[word] < fmean(phrase.values()) - 1e-6
        return " ".join(token for token in tokens if stem(token) != word) if is_common else entry

    def _similarity(self, profile: Profile, allowance: float = 0.0) -> float:
        by_statement: defaultdict[int, list[float]] = defaultdict(list)
        for similarity in self.similarities:
            by_statement[similarity.statement].append(similarity.relevance(profile, allowance))
        return max(map(fmean, by_statement.values()))

    def _category_relevance(self, verdict: Verdict, names: Sequence[str]) -> float:
        """The wanted categories against their strongest rival, so that 0.5 is where the verdict turns."""
        wanted = max(verdict.scores.get(name, 0.0) for name in names)
        rivals = [score for name, score in verdict.scores.items() if name not in names]
        share = wanted / (wanted + max(rivals, default=0.0)) if wanted else 0.0
        return share if verdict.category else share * 0.49


def build_topic(
    model: Model,
    *,
    categories: Iterable[str] = (),
    about: str = "",
    examples: Sequence[Page] = (),
    unlike: Sequence[Page] = (),
) -> Topic:
    names, weighting = match_categories(model, categories), model.vectorizer.weighting
    parts, similarities = [" or ".join(names)] if names else [], []
    if about:
        words = profile_of_words(about, weighting)
        if not words.stems:
            raise InputError(f"There is no word to look for in {about!r}.")
        parts.append(f"about {about}")
        similarities.append(similarity_to_words(words))
    profiles = [(page.url, profile_of(page, model.features(page), weighting)) for page in examples]
    if worded := [profile for _, profile in profiles if profile.stems]:
        parts.append(f"like {_pages(len(worded))}")
        similarities.append(similarity_to_examples(worded))
    if not parts:
        raise InputError(
            "The example pages have no words to form a topic from. Name one with --topic or --about."
        )
    urls = tuple(url for url, profile in profiles if url and profile.stems)[:_MOST_EXAMPLES]
    topic = _topic(model, ", ".join(parts), names, similarities)
    return with_unlike(replace(topic, phrases=phrases_of(about, weighting), examples=urls), unlike)


def extended(topic: Topic, more: Topic) -> Topic:
    """A page is on it if it is on either. Categories go on narrowing it only if they narrowed both."""
    statement = 1 + max((similarity.statement for similarity in topic.similarities), default=0)
    similarities = [*topic.similarities, *(each._replace(statement=statement) for each in more.similarities)]
    worded = [each for each in (topic, more) if each.similarities] or [topic, more]
    names = [name for each in worded for name in each.categories if all(each.categories for each in worded)]
    alone = [
        name for each in (topic, more) if similarities and not each.similarities for name in each.categories
    ]
    description, alternatives = f"{topic.description}; also {more.description}", (*topic.alternatives, *alone)
    return replace(
        _topic(topic.model, description, tuple(dict.fromkeys(names)), similarities, alternatives),
        phrases=topic.phrases + more.phrases,
        examples=topic.examples + more.examples,
        unlike=topic.unlike + more.unlike,
    )


def with_unlike(topic: Topic, pages: Sequence[Page]) -> Topic:
    sketches = []
    for page in pages:
        features = topic.model.features(page)
        if (profile := topic.profile_of(page, features)).stems:
            match = topic.match(page, profile, topic.model.classify_page(page, features))
            sketches.append(sketch_page(page, profile, match))
    if pages and not sketches:
        raise InputError("The pages of --unlike have no words to learn from.")
    description = f"{topic.description}, unlike {_pages(len(sketches))}" if sketches else topic.description
    return replace(topic, description=description, unlike=(*topic.unlike, *sketches))


def restore_topic(data: Mapping[str, Any], model: Model) -> Topic:
    similarities = [
        Similarity(
            Profile(item["stems"], np.array(item["meaning"]), item.get("languages", ())), *item["weights"]
        )
        for item in data["likenesses"]
    ]
    names, alternatives = (
        match_categories(model, data.get(key, ())) for key in ("categories", "alternatives")
    )
    return replace(
        _topic(model, data["description"], names, similarities, alternatives),
        phrases=tuple(data.get("phrases", ())),
        examples=tuple(data.get("examples", ())),
        unlike=tuple(map(b64decode, data.get("unlike", ()))),
        is_revisable="phrases" in data,
        is_glossed=data.get("is_glossed", False),
    )


def _pages(count: int) -> str:
    return f"{count} page{'s' * (count > 1)}"


def match_categories(model: Model, names: Iterable[str]) -> tuple[str, ...]:
    """The model's spelling of each name, which may be in any letter case."""
    known = {category.casefold(): category for category in model.categories}
    matched = []
    for name in names:
        category = known.get(" ".join(name.split()).casefold())
        if category is None:
            raise InputError(f"Unknown category {name!r}. The model knows: {', '.join(model.categories)}.")
        matched.append(category)
    return tuple(dict.fromkeys(matched))


def _topic(
    model: Model,
    description: str,
    names: tuple[str, ...],
    similarities: Sequence[Similarity],
    alternatives: tuple[str, ...] = (),
) -> Topic:
    profiles = [similarity.profile for similarity in similarities] or [
        _category_profile(model, name) for name in names
    ]
    profiles += [_category_profile(model, name) for name in alternatives]
    profile = mean_profile(profiles, 2 * _CATEGORY_WORDS)
    return Topic(model, description, names, tuple(similarities), profile, alternatives=alternatives)


def _category_profile(model: Model, category: str) -> Profile:
    centroids = model.plain_centroids
    lead = centroids[:, model.categories.index(category)] - centroids.mean(axis=1)
    best = np.argsort(-lead)[:_CATEGORY_WORDS]
    best = best[lead[best] > 0]
    return weighed_profile(model.vectorizer.words_at(best), lead[best])
