"""Fit the network that finds the main text, on the hosts and manuals that are not reported."""

import argparse

import numpy as np
import torch

from classifier.html.block_network import WEIGHTS_FILE
from tools.fit_text.examples import examples_of, fitting_pages, vocabulary_of
from tools.fit_text.training import Settings, train


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    torch.set_num_threads(1)
    pages = fitting_pages()
    vocabulary = vocabulary_of(pages)
    examples = examples_of(pages, vocabulary)
    weights = train(examples, vocabulary, Settings())
    halved = {
        name: each.astype(np.float16) if each.dtype == np.float32 else each for name, each in weights.items()
    }
    np.savez_compressed(WEIGHTS_FILE, **halved)
    print(f"Fitted on {len(examples):,} pages, and wrote {WEIGHTS_FILE.name}.")


if __name__ == "__main__":
    main()
