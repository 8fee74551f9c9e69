"""Judges pages one by one, outside a crawl, where no site is there to learn from."""

from collections.abc import Sequence

from classifier.page import Page, Summary
from classifier.topic import Topic
from classifier.topic.revision import Revision, Sample
from classifier.topic.sketch import sketch_page, unpack
from classifier.verdict import Verdict
from classifier.weighting.vectorizer import Features


class StatedTopic:
    """A page's relevance depends on no other page. Threads can share it."""

    def __init__(self, topic: Topic) -> None:
        self.topic = topic
        self._revision = Revision(topic, Sample([])) if topic.unlike else None

    def relevance(
        self, page: Page, features: Features, verdict: Verdict, summaries: Sequence[Summary] = ()
    ) -> float:
        """From 0 to 1, as a crawl judges its first pages."""
        profile = self.topic.profile_of(page, features)
        match = self.topic.match_with_entries(page, profile, verdict, summaries)
        if self._revision is None:
            return float(match.relevance)
        return float(self._revision.relevance(unpack([sketch_page(page, profile, match)]))[0])
