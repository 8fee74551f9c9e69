import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from classifier.errors import InputError
from classifier.page import Link, Page
from classifier.topic import build_topic, restore_topic
from classifier.topic.experience import Experience, Observation
from tests.support.topics import relevance_of

HERON = Page(title="Herons", text="The heron builds a nest, and each egg hatches a fluffy squab.")
SAUCE = Page(title="Sauce", text="Simmer garlic in butter, and add flour and salt.")


@pytest.mark.parametrize("statement", [{"categories": ["BIRDS"]}, {"about": "squabs"}, {"examples": [HERON]}])
def test_each_way_to_state_a_topic_survives_storing(small_model, statement):
    topic = restore_topic(
        json.loads(json.dumps(build_topic(small_model, **statement).to_dict())), small_model
    )
    relevance = [relevance_of(topic, page, small_model.classify_page(page)) for page in (HERON, SAUCE)]
    assert relevance[0] >= topic.threshold > relevance[1]
    near, far = topic.link_affinity(
        [Link("http://a.test/1", "heron squab"), Link("http://a.test/2", "sauce")]
    )
    assert near > far


def test_an_unknown_category_lists_the_known_ones(small_model):
    with pytest.raises(InputError, match=r"'fish'.*birds, cooking"):
        build_topic(small_model, categories=["fish"])


GERMAN = [
    "Der Graureiher ist ein Vogel, der an den Ufern der Flüsse brütet und sein Nest in den Bäumen baut.",
    "Die Amsel ist ein Vogel, der in den Gärten brütet, und das Weibchen legt die Eier in das Nest.",
    "Der Storch ist ein großer Vogel, und er brütet in einem Nest auf den Dächern der Häuser.",
    "Die Bank ist ein Unternehmen, das in den Städten die Kredite vergibt und auch die Zinsen zahlt.",
]
JAPANESE = [
    "アオサギは水辺で繁殖する野鳥であり、木の上に巣を作って卵を産むことがあります。",
    "スズメは町の中で繁殖する野鳥であり、屋根の下に巣を作って卵を産むことがあります。",
    "ツバメは春に渡来して繁殖する野鳥であり、軒先に巣を作って卵を産むことがあります。",
    "銀行は預金を集めて融資する会社であり、金利によって利益を上げることがあります。",
]
ENGLISH = [
    "The grey heron is a wading bird that nests in trees beside rivers.",
    "The blackbird is a songbird of gardens, whose hen lays four eggs in a nest.",
    "Storks are large migratory birds that breed on roofs.",
    "Deer are mammals with antlers that graze in forests and fields.",
]


@pytest.mark.parametrize("texts", [GERMAN, JAPANESE, ENGLISH], ids=["German", "Japanese", "English"])
def test_examples_in_any_language_form_a_topic_that_their_grammar_does_not_decide(built_in, texts):
    *examples, near, far = (Page(text=text) for text in texts)
    topic = build_topic(built_in, examples=examples)
    relevance = [relevance_of(topic, page, built_in.classify_page(page)) for page in (near, far)]
    assert relevance[0] > relevance[1] and relevance[1] < topic.threshold


def test_links_are_ranked_by_meaning_as_well_as_by_words(built_in):
    topic = build_topic(built_in, about="birds")
    links = [
        Link("http://a.test/1", "Birds"),
        Link("http://a.test/sparrows.html"),
        Link("http://a.test/3", "Taxes"),
    ]
    named, related, unrelated = topic.link_affinity(links)
    assert named > related > unrelated
    assert topic.deciding_words("Taxes and Sparrows") == ["Sparrows"]


def test_experience_moves_links_like_those_that_kept_or_broke_their_promise():
    experience = Experience()
    experience = experience.after(
        [Observation(("http://a.test/birds/1", "sparrows"), logit=-1.4, relevance=1.0)]
    )
    experience = experience.after(
        [Observation(("http://a.test/world/2", "France"), logit=1.4, relevance=0.0)]
    )
    restored = Experience.from_dict(json.loads(json.dumps(experience.to_dict())))
    targets = [("http://b.test/3", "finches"), ("http://a.test/birds/4", ""), ("http://b.test/5", "Germany")]
    by_meaning, by_folder, disappointing = restored.corrections(targets)
    assert by_meaning > 0 and by_folder > 0 > disappointing


def test_features_that_are_passed_along_are_used_in_place_of_the_text(small_model):
    topic, features = build_topic(small_model, examples=[HERON]), small_model.features(HERON)
    verdict = small_model.classify_page(HERON)
    assert small_model.classify_page(SAUCE, features).scores == verdict.scores
    assert small_model.refine(SAUCE, [], features).scores == verdict.scores
    assert relevance_of(topic, SAUCE, verdict, features=features) == relevance_of(topic, HERON, verdict)


def test_one_model_and_topic_serve_many_threads(built_in):
    topic = build_topic(built_in, about="birds", examples=[HERON])

    def assess(page):
        features = built_in.features(page)
        verdict = built_in.classify_page(page, features)
        return verdict.scores, relevance_of(topic, page, verdict, features=features)

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(assess, [HERON, SAUCE] * 50)) == [assess(HERON), assess(SAUCE)] * 50
