import random

import pytest

from classifier.model_file import load_model
from classifier.page import Page
from classifier.training.train import train_model

WORDS = {
    "birds": "heron nest feather beak wing egg migration flock owl sparrow",
    "cooking": "oven flour butter recipe sauce simmer garlic dough spoon salt",
    "鉄道": "新幹線 駅の改札 電車の時刻表 線路 運転士 特急列車",
}


@pytest.fixture(scope="session")
def labelled():
    """Eight small pages for each of three categories, and their labels."""
    choices = random.Random(0).choices
    labels = [label for label in WORDS for _ in range(8)]
    words = [[*WORDS[label].split(), "today", "people"] for label in labels]
    pages = [
        Page(
            f"http://site{number % 4}.test/{number}",
            " ".join(choices(some, k=2)),
            " ".join(choices(some, k=15)),
        )
        for number, some in enumerate(words)
    ]
    return pages, labels


@pytest.fixture(scope="session")
def small_model(labelled):
    return train_model(*labelled, name="small")


@pytest.fixture(scope="session")
def built_in():
    return load_model()
