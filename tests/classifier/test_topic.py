import json

import pytest

from classifier.errors import InputError
from classifier.page import Link, Page
from classifier.topic import build_topic, restore_topic

HERON = Page(title="Herons", text="The heron builds a nest, and each egg hatches a fluffy squab.")
SAUCE = Page(title="Sauce", text="Simmer garlic in butter, and add flour and salt.")


@pytest.mark.parametrize("statement", [{"categories": ["BIRDS"]}, {"about": "squabs"}, {"examples": [HERON]}])
def test_each_way_to_state_a_topic_survives_storing(small_model, statement):
    topic = restore_topic(
        json.loads(json.dumps(build_topic(small_model, **statement).to_dict())), small_model
    )
    relevance = [topic.relevance(page, small_model.classify_page(page)) for page in (HERON, SAUCE)]
    assert relevance[0] >= topic.threshold > relevance[1]
    near, far = topic.link_affinity(
        [Link("http://a.test/1", "heron squab"), Link("http://a.test/2", "sauce")]
    )
    assert near > far


def test_an_unknown_category_lists_the_known_ones(small_model):
    with pytest.raises(InputError, match=r"'fish'.*birds, cooking"):
        build_topic(small_model, categories=["fish"])
