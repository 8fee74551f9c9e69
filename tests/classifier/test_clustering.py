import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from benchmarks.papers.clustering import differences, f1_of_clusters, half_of
from classifier.clustering.bisection import UNPLACED, repeated_bisection
from classifier.clustering.clusters import cluster_pages
from classifier.errors import InputError
from classifier.page import Page
from classifier.training.recipe import REDUCTIONS, Recipe


@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_clusters_are_the_subjects_and_are_named_by_their_words(labelled, reduction):
    pages, _ = labelled
    clusters = cluster_pages(pages, 3, Recipe(reduction=reduction))
    assert [sorted(item.members) for item in clusters] == [
        list(range(start, start + 8)) for start in (0, 8, 16)
    ]
    assert clusters[0].name == "-".join(["1", *clusters[0].words[:3]])
    assert all(word in " ".join(page.text for page in pages[:8]) for word in clusters[0].words)
    assert not {"today", "people"} & set(clusters[0].words[:3])


@settings(max_examples=40)
@given(
    arrays(np.float32, st.tuples(st.integers(1, 9), st.just(4)), elements=st.sampled_from([0, 1])),
    st.integers(2, 9),
)
def test_there_are_k_clusters_or_one_for_each_kind_of_row(rows, k):
    labels = repeated_bisection(sparse.csr_array(rows), k)
    placed = rows.any(axis=1)
    assert ((labels != UNPLACED) == placed).all()
    assert len(set(labels[placed])) == min(k, len(np.unique(rows[placed], axis=0)))


@pytest.mark.parametrize(
    ("texts", "cause"),
    [(["heron"], "than pages"), (["heron nest"] * 4, "that differ"), (["", "the"], "no words")],
)
def test_too_little_to_cluster(texts, cause):
    with pytest.raises(InputError, match=cause):
        cluster_pages([Page(text=text) for text in texts], 2)


def test_f1_takes_each_categorys_best_cluster():
    labels, clusters = np.array([0, 0, 0, 1, 1]), np.array([1, 1, 0, 0, UNPLACED])
    assert f1_of_clusters(labels, clusters) == pytest.approx(3 / 5 * 0.8 + 2 / 5 * 0.5)


def test_halves_keep_the_proportions_and_t_tests_are_paired():
    labels = np.repeat([0, 1], [20, 6])
    assert np.bincount(labels[half_of(labels, 0)]).tolist() == [10, 3]
    first = np.linspace(0, 1, 10)[:, None]
    (cell,) = differences(first + np.resize([0.009, 0.011], (10, 1)), first)
    assert cell.startswith("+0.010**")
