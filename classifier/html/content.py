"""What a page's main blocks say, and what the page says around them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from selectolax.lexbor import LexborNode

from classifier.arrays import Flags
from classifier.html.blocks import Blocks, one_line
from classifier.html.boilerplate import HEADINGS, is_notice
from classifier.html.main_text import LITTLE_PROSE
from classifier.html.outline import Span
from classifier.page import SHORT_PROSE

_MAX_HEADINGS = 200
_HEADING_LENGTH = 300
_MAX_NOTICES = 20
_NOTICE_LENGTH = 1000


@dataclass(frozen=True)
class Content:
    blocks: Blocks
    kept: Flags

    @cached_property
    def text(self) -> str:
        return "\n\n".join(filter(None, compress(self.blocks.texts, self.kept.tolist())))

    def headings(self) -> tuple[str, ...]:
        spans = [span for span in self._emphasised if span[2] in HEADINGS]
        return tuple(text[:_HEADING_LENGTH] for text in self._texts(spans)[:_MAX_HEADINGS])

    def emphasis(self) -> str:
        return " ".join(self._texts(self._emphasised))

    def link_share(self) -> float:
        size = int(self.blocks.sizes @ self.kept)
        return round(1 - self._prose / size, 2) if size else 0.0

    def anchors(self) -> list[LexborNode]:
        """The links that are in no menu: those of the main text, and others in the part marked as content."""
        outline, marked = self.blocks.outline, self.blocks.marked[:2][-1]
        is_free = ~np.array(outline.anchors_in_furniture, bool)
        if marked:
            is_free &= self.blocks.holding(
                outline.anchors, self.blocks.inside(np.array([marked])), empty=True
            )
        in_text = self.blocks.holding(outline.anchors, self.kept)
        return [span[3] for span in compress(outline.anchors, (is_free | in_text).tolist())]

    def buttons(self) -> str:
        return _short_texts(self.blocks.outline.buttons) if self._prose < SHORT_PROSE else ""

    def notices(self) -> str:
        if self._prose >= LITTLE_PROSE:
            return ""
        return _short_texts(
            [node for node in self.blocks.outline.furniture if is_notice(node.tag, node.attributes)]
        )

    @cached_property
    def _prose(self) -> int:
        return int(self.blocks.prose @ self.kept)

    @cached_property
    def _emphasised(self) -> list[Span]:
        spans = self.blocks.outline.emphasis
        return list(compress(spans, self.blocks.holding(spans, self.kept).tolist()))

    def _texts(self, spans: list[Span]) -> list[str]:
        """Text that is in several of the spans counts once."""
        texts, before = [], len(self.blocks.outline.parts)
        for start, end, _, _ in reversed(spans):
            if start < before:
                texts.append(self.blocks.text_between(start, end))
                before = start
        return list(filter(None, reversed(texts)))


def _short_texts(nodes: list[LexborNode]) -> str:
    texts = (one_line(node.text(separator=" "))[:_NOTICE_LENGTH] for node in nodes[:_MAX_NOTICES])
    return one_line(" ".join(texts))
