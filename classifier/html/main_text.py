"""Choose the blocks that are a page's main text. The network proposes, and a few rules guard the result."""

import numpy as np

from classifier.arrays import Flags, Floats
from classifier.html.block_inputs import Claims
from classifier.html.block_network import fitted_network
from classifier.html.blocks import PARAGRAPH, PREFORMATTED, STORY_PARAGRAPHS, Blocks
from classifier.html.boilerplate import Furniture, holds_comments, is_hidden, is_notice

LITTLE_PROSE = 200
"""In characters outside links, as are all sizes here."""

# Losing content is worse than keeping a caption, so the line is below a half.
LINE = 0.35
_MAX_JUDGED_BLOCKS = 20_000
_NEVER_REPEATED = 60
_REPEATING_TAGS = PREFORMATTED | {"dd", "dt"}
_INSET_TAGS = PREFORMATTED | {"table", "ul", "ol", "dl", "blockquote", "details"}
_MOSTLY = 0.85


def main_blocks(blocks: Blocks, claims: Claims) -> Flags:
    if blocks.prose.sum() < LITTLE_PROSE or len(blocks) > _MAX_JUDGED_BLOCKS:
        return _once(blocks, _outside_furniture(blocks))
    return chosen_by(fitted_network().chances(blocks, claims), blocks)


def chosen_by(chances: Floats, blocks: Blocks) -> Flags:
    kept = _without_comments(blocks, (chances > LINE) & ~_closed_dialogs(blocks))
    if blocks.prose @ kept < LITTLE_PROSE:
        # With little prose the links may be the content, or the page may be a wall.
        kept |= _outside_furniture(blocks)
        kept |= _withheld_story(blocks, int(blocks.prose @ kept))
    return _once(blocks, _read_on(blocks, _with_headline(blocks, kept)))


def _closed_dialogs(blocks: Blocks) -> Flags:
    is_dialog: Flags = blocks.furniture > 0
    for index in is_dialog.nonzero()[0].tolist():
        is_dialog[index] = is_hidden(blocks.attributes[index]) and is_notice("", blocks.attributes[index])
    return blocks.inside(is_dialog) & blocks.in_furniture


def _without_comments(blocks: Blocks, kept: Flags) -> Flags:
    """Under a question the replies are the content. Under an article that tells a story they are not."""
    if not (kept & blocks.in_furniture).any():
        return kept
    boxes = [index for index in blocks.furniture.nonzero()[0] if holds_comments(blocks.attributes[index])]
    rest = kept & ~(blocks.inside(np.array(boxes, np.intp)) & blocks.in_furniture)
    in_article = blocks.inside(blocks.tagged({"article"}))
    paragraphs = np.count_nonzero(rest & in_article & (blocks.prose >= PARAGRAPH))
    return rest if paragraphs >= STORY_PARAGRAPHS else kept


def _outside_furniture(blocks: Blocks) -> Flags:
    return blocks.inside(np.array(blocks.marked[:2][-1:])) & ~blocks.in_furniture


def _withheld_story(blocks: Blocks, prose_elsewhere: int) -> Flags:
    """What is hidden, or named like a side bar, is the content if the page has next to nothing else."""
    is_story = blocks.furniture == Furniture.LIKELY
    is_story &= blocks.per_element(blocks.prose) > max(2 * prose_elsewhere, LITTLE_PROSE)
    for index in is_story.nonzero()[0].tolist():
        is_story[index] = prose_elsewhere < LITTLE_PROSE and not is_notice("", blocks.attributes[index])
    return blocks.inside(is_story) & ~blocks.inside((blocks.furniture > 0) & ~is_story)


def _with_headline(blocks: Blocks, kept: Flags) -> Flags:
    """Corpora differ on whether the headline is part of the text, so the network is unsure of it."""
    is_headline = blocks.inside(blocks.tagged({"h1"}))
    if not kept.any() or (kept & is_headline).any():
        return kept
    is_headline &= ~blocks.in_furniture & (blocks.prose > 0)
    kept[is_headline[: kept.argmax()].nonzero()[0][-1:]] = True
    return kept


def _read_on(blocks: Blocks, kept: Flags) -> Flags:
    """Paragraphs, tables, lists and code that adjoin the text, in its own box, are part of it.

    News corpora often leave out tables and closing notes, so the network doubts them.
    """
    prose, kept_prose = blocks.per_element(blocks.prose), blocks.per_element(blocks.prose * kept)
    if not kept_prose[0]:
        return kept
    is_text = blocks.tagged(_INSET_TAGS) | (blocks.tagged({"p"}) & (prose >= PARAGRAPH))
    is_text &= (prose >= _MOSTLY * blocks.per_element(blocks.sizes)) & (prose < kept_prose[0])
    is_box = blocks.tagged({"article", "main"}) & (kept_prose >= _MOSTLY * kept_prose[0])
    box = (is_box if is_box.any() else kept_prose == kept_prose[0]).nonzero()[0][-1:]
    readable = kept | (blocks.inside(is_text) & blocks.inside(box) & ~blocks.in_furniture)
    runs = (~readable).cumsum()
    joined: Flags = readable & (np.bincount(runs, kept) > 0)[runs]
    return joined


def _once(blocks: Blocks, kept: Flags) -> Flags:
    """A long paragraph that comes again is a quotation, a signature or a copy for another screen size."""
    places = (kept & (blocks.sizes >= _NEVER_REPEATED)).nonzero()[0].tolist()
    first_places = {blocks.texts[place]: place for place in reversed(places)}
    if len(first_places) < len(places):
        # A reference may well say the same of two things.
        may_repeat = blocks.inside(blocks.tagged(_REPEATING_TAGS))
        for place in places:
            kept[place] = may_repeat[place] or first_places[blocks.texts[place]] == place
    return kept
