"""The language of a text, and the English words that stand for those of other languages."""
