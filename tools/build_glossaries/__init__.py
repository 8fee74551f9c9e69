"""Builds the glossaries, which give the words of other languages their nearest English ones."""
