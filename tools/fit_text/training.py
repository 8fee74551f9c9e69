"""Gradient descent on the network's own forward pass, with PyTorch in the place of NumPy."""

import random
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from classifier.html.block_inputs import Inputs
from classifier.html.block_network import ROUNDS, Backend, forward
from tools.fit_text.examples import Example


class Settings(NamedTuple):
    units: int = 40
    name_size: int = 8
    word_size: int = 4
    message_size: int = 4
    epochs: int = 16
    pages_per_step: int = 8
    rate: float = 4e-3
    decay: float = 0.3
    dropout: float = 0.15
    nameless_share: float = 0.2
    """Of the pages in a step, as many sites have names that mean nothing."""
    f1_weight: float = 0.5
    seed: int = 0


def train(examples: Sequence[Example], vocabulary: dict[str, Any], settings: Settings) -> dict[str, Any]:
    names, words = vocabulary["name list"].tolist(), vocabulary["word list"]
    torch.manual_seed(settings.seed)
    torch.set_flush_denormal(True)
    chance = random.Random(settings.seed)
    numbers = np.concatenate([example.inputs.numbers[::5] for example in examples])
    fixed = {"means": torch.tensor(numbers.mean(0)), "spreads": torch.tensor(numbers.std(0) + 0.05)}
    weights = _initial(examples[0].inputs, len(names), len(words), settings)
    averages = {name: values.detach().clone() for name, values in weights.items()}
    optimizer = torch.optim.AdamW(weights.values(), settings.rate, weight_decay=settings.decay, fused=True)
    starts = range(0, len(examples), settings.pages_per_step)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, settings.rate, settings.epochs * len(starts), pct_start=0.1, final_div_factor=1
    )
    backend = Backend(torch.cat, torch.tanh, _rows, partial(_dropped, share=settings.dropout), torch.matmul)
    is_tag = np.array([name.startswith("<") for name in names])
    for _ in range(settings.epochs):
        shuffled = chance.sample(examples, len(examples))
        for start in starts:
            batch = shuffled[start : start + settings.pages_per_step]
            pages = [
                _nameless(each.inputs, is_tag) if chance.random() < settings.nameless_share else each.inputs
                for each in batch
            ]
            inputs = _joined(pages)
            rounds = forward(weights | fixed, inputs, backend)
            optimizer.zero_grad()
            _loss(rounds, inputs.sizes[:, 0], batch, settings).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimizer.step()
            schedule.step()
            for name, values in weights.items():
                averages[name].lerp_(values.detach(), 0.006)
    fitted = {name: values.numpy() for name, values in (averages | fixed).items()}
    return fitted | vocabulary


def _rows(values: Any, indices: Any) -> Any:
    if values.shape[1] == 1:
        return values[:, 0].gather(0, indices.flatten()).reshape(*indices.shape, 1)
    return values.gather(0, indices.reshape(-1, 1).expand(-1, values.shape[1])).reshape(*indices.shape, -1)


def _dropped(values: Any, share: float) -> Any:
    """Whole columns of a layer, as a mask for each value would take longer than all the rest."""
    mask_shape = values.shape[-1:] if values.shape[-1] > 32 else (*values.shape[:-1], 1)
    return values * ((torch.rand(mask_shape) > share) / (1 - share))


def _initial(sample: Inputs, names: int, words: int, settings: Settings) -> dict[str, Any]:
    units = settings.units
    own = sample.numbers.shape[1] + 3 * settings.name_size + 3 * settings.word_size
    shapes = {"own": (own, units), "verdict 0": (units, 1)}
    for number in range(1, ROUNDS + 1):
        shapes[f"message {number}"] = (units, settings.message_size)
        shapes[f"context {number}"] = (units + sample.lows.shape[1] * (settings.message_size + 2), units)
        shapes[f"verdict {number}"] = (units, 1)
    weights = {name: torch.randn(shape) * 0.5 / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights |= {f"{name} bias": torch.zeros(shape[1]) for name, shape in shapes.items()}
    weights |= {
        "names": torch.zeros(names, settings.name_size),
        "words": torch.zeros(words, settings.word_size),
    }
    return {name: values.requires_grad_() for name, values in weights.items()}


def _nameless(inputs: Inputs, is_tag: np.ndarray) -> Inputs:
    is_kept = is_tag[inputs.names]
    places = np.concatenate([[0], is_kept.cumsum()])
    return inputs._replace(
        names=inputs.names[is_kept],
        words=inputs.words * 0,
        name_starts=places[inputs.name_starts],
        name_ends=places[inputs.name_ends],
    )


def _joined(pages: Sequence[Inputs]) -> Inputs:
    """Several pages as one, in which no range reaches from one to the next."""
    shifted, blocks, elements, names = [], 0, 0, 0
    for page in pages:
        shifts = (
            dict.fromkeys(("lows", "highs"), blocks)
            | dict.fromkeys(("name_starts", "name_ends"), names)
            | dict.fromkeys(("closing_order", "opened", "closed", "nearest"), elements)
        )
        shifted.append(page._replace(**{name: getattr(page, name) + by for name, by in shifts.items()}))
        blocks, elements, names = (
            blocks + len(page.sizes),
            elements + len(page.shares),
            names + len(page.names),
        )
    return Inputs(*(torch.from_numpy(np.concatenate(arrays)) for arrays in zip(*shifted, strict=True)))


def _loss(rounds: Sequence[Any], sizes: Any, batch: Sequence[Example], settings: Settings) -> Any:
    """Each page counts alike: by its blocks' cross-entropy, and by how far its text is from an F1 of 1."""
    labels = torch.from_numpy(np.concatenate([each.labels for each in batch])).float()
    is_known, labels = ~labels.isnan(), labels.nan_to_num()
    page_of = torch.repeat_interleave(torch.tensor([len(each.labels) for each in batch]))
    page_weights = torch.tensor([each.weight for each in batch])

    def per_page(values: Any) -> Any:
        return torch.zeros(len(batch)).index_add(0, page_of, values)

    votes, sizes = sizes**0.5 * is_known, sizes * is_known
    loss = 0
    for weight, logits in zip([0.3] * ROUNDS + [1], rounds, strict=True):
        errors = functional.binary_cross_entropy_with_logits(logits[:, 0], labels, reduction="none")
        loss += weight * per_page(errors * votes) / (per_page(votes) + 1e-6)
    found = rounds[-1][:, 0].sigmoid()
    f1 = 2 * per_page(found * labels * sizes) / (per_page((found + labels) * sizes) + 1e-6)
    return ((loss + settings.f1_weight * (1 - f1)) * page_weights).mean()
