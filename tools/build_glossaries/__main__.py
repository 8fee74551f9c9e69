"""Rebuild the glossaries, and then the built-in model, which is calibrated for each.

It needs the `encoder` extra and SKIMHOUND_DATA, downloads the encoder once, and takes about an hour.
"""

import argparse
import tempfile
from pathlib import Path

from classifier.languages.glossary import ENGLISH_FILE, FOLDER
from tools.build_glossaries.encoding import WordVectors
from tools.build_glossaries.glossing import glossary_from
from tools.build_glossaries.matching import Matcher
from tools.build_glossaries.words import SIZES, english_words, words_of
from tools.build_model.__main__ import build_model


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.build_glossaries", description=__doc__)
    parser.add_argument("languages", nargs="*", help="the codes of those to build (default: all)")
    parser.add_argument(
        "--work", type=Path, help="keep the words' vectors here, and reuse those that are there"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.languages) - SIZES.keys():
        parser.error(f"there is no list of words for {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as folder:
        matcher, english = Matcher(WordVectors(arguments.work or Path(folder))), english_words()
        (FOLDER / ENGLISH_FILE).write_bytes("".join(f"{word}\n" for word in english).encode())
        for language in arguments.languages or SIZES:
            words = words_of(language)
            glossary = glossary_from(language, words, matcher.match(language, words), english)
            (FOLDER / f"{language}.npz").write_bytes(glossary.to_bytes())
            print(f"{language}: {len(glossary.words):,} words", flush=True)
    build_model()


if __name__ == "__main__":
    main()
