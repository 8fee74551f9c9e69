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

Frame = tuple[str, str]


class WordVectors:
    """A few hundred words take a second, so each is encoded once and kept in the `work` folder."""

    def __init__(self, work: Path) -> None:
        self._folder = work
        self._folder.mkdir(parents=True, exist_ok=True)
        self._vectors: dict[str, Floats] = {}
        for file in sorted(self._folder.glob("*.npz")):
            with np.load(file) as kept:
                self._vectors.update(zip(kept["words"].tolist(), kept["vectors"], strict=True))

    def of(self, words: Sequence[str], frame: Frame = ("", "")) -> Floats:
        """Each is read between the two parts of the `frame`."""
        keys = {word: word.join(frame) for word in words}
        if new := sorted(word for word, key in keys.items() if key not in self._vectors):
            vectors, new_keys = _encode(new, frame).astype(np.float16), [keys[word] for word in new]
            np.savez(self._folder / f"{uuid4()}.npz", words=np.array(new_keys), vectors=vectors)
            self._vectors.update(zip(new_keys, vectors, strict=True))
        return np.array([self._vectors[keys[word]] for word in words], np.float32)


def _encode(words: Sequence[str], frame: Frame) -> Floats:
    import torch

    tokenizer, encoder = _load()
    before, after = tokenizer(frame[0])["input_ids"][:-1], tokenizer(frame[1])["input_ids"][1:]
    spellings = (
        tokenizer(list(each), add_special_tokens=False)["input_ids"]
        for each in (words, map(str.capitalize, words))
    )
    # The lists are in lower case, and the encoder knows a name or a German noun better with its capital.
    pieces = [before + min(pair, key=len) + after for pair in zip(*spellings, strict=True)]
    by_length = defaultdict(list)
    for place, each in enumerate(pieces):
        by_length[len(each)].append(place)
    vectors = np.zeros((len(words), encoder.config.hidden_size), np.float32)
    with torch.inference_mode():
        for places in by_length.values():
            for start in range(0, len(places), _BATCH):
                batch = places[start : start + _BATCH]
                states = encoder(torch.tensor([pieces[place] for place in batch])).last_hidden_state
                vectors[batch] = states[:, len(before) : -len(after)].float().mean(1).numpy()
    return np.nan_to_num(vectors)


@cache
def _load() -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer

    encoder = AutoModel.from_pretrained(ENCODER, num_hidden_layers=_LAYERS, add_pooling_layer=False)
    return AutoTokenizer.from_pretrained(ENCODER), encoder.bfloat16().eval()
