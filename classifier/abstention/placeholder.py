"""Know the mock Latin that templates are filled with."""

_WORDS = """
lorem ipsum dolor amet consectetur adipiscing elit sed eiusmod tempor ut et labore dolore magna aliqua enim
quis nulla vitae nec eget nunc mauris donec vel pellentesque vestibulum
"""
_PLACEHOLDER = frozenset(_WORDS.split())
_SHARE = 0.2


def is_placeholder(folded: str) -> bool:
    """`folded` is lower-case tokens between spaces."""
    if " ipsum " not in folded and " amet " not in folded:
        return False
    tokens = folded.split()
    return sum(map(_PLACEHOLDER.__contains__, tokens)) >= _SHARE * len(tokens)
