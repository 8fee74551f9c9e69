"""A page's relevance to a topic, as `classify` gives it."""

from classifier.topic.stated import StatedTopic


def relevance_of(topic, page, verdict, features=None):
    return StatedTopic(topic).relevance(page, features or topic.model.features(page), verdict)
