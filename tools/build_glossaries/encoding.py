"""The vector of each word, from a multilingual encoder."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from classifier.arrays import Floats

ENCODER = "sentence-transformers/LaBSE"
# Of its twelve. They match single words nearly as well as all do, in half the time.
_LAYERS = 6
_BATCH = 256


class WordVectors:
    """A few hundred words take a second, so each is encoded once and kept in the `work` folder."""

    def __init__(self, work: Path) -> None:
        self._folder = work
        self._folder.mkdir(parents=True, exist_ok=True)
        self._vectors: dict[str, Floats] = {}
        for file in sorted(self._folder.glob("*.npz")):
            with np.load(file) as kept:
                self._vectors.update(zip(kept["words"].tolist(), kept["vectors"], strict=True))

    def of(self, words: Sequence[str]) -> Floats:
        if new := sorted(set(words).difference(self._vectors)):
            vectors = _encode(new).astype(np.float16)
            np.savez(self._folder / f"{uuid4()}.npz", words=np.array(new), vectors=vectors)
            self._vectors.update(zip(new, vectors, strict=True))
        return np.array([self._vectors[word] for word in words], np.float32)


def _encode(words: Sequence[str]) -> Floats:
    import torch

    tokenizer, encoder = _load()
    spellings = (tokenizer(list(each))["input_ids"] for each in (words, map(str.capitalize, words)))
    # The lists are in lower case, and the encoder knows a name or a German noun better with its capital.
    pieces = [min(pair, key=len) for pair in zip(*spellings, strict=True)]
    by_length = defaultdict(list)
    for place, each in enumerate(pieces):
        by_length[len(each)].append(place)
    vectors = np.zeros((len(words), encoder.config.hidden_size), np.float32)
    with torch.inference_mode():
        for places in by_length.values():
            for start in range(0, len(places), _BATCH):
                batch = places[start : start + _BATCH]
                states = encoder(torch.tensor([pieces[place] for place in batch])).last_hidden_state
                vectors[batch] = states[:, 1:-1].float().mean(1).numpy()
    return np.nan_to_num(vectors)


@cache
def _load() -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer

    encoder = AutoModel.from_pretrained(ENCODER, num_hidden_layers=_LAYERS, add_pooling_layer=False)
    return AutoTokenizer.from_pretrained(ENCODER), encoder.bfloat16().eval()
