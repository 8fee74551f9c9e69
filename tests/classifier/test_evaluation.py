from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from classifier.evaluation import metrics
from classifier.evaluation.predicting import predict
from classifier.evaluation.splits import choose_split
from classifier.fallback import Fallback
from classifier.page import Link, Page
from classifier.verdict import Alternative, Verdict

VERDICTS = [
    Verdict("", category="a", score=0.95),
    Verdict("", category="a", score=0.95, alternatives=(Alternative("b", 0.05),)),
    Verdict("", alternatives=(Alternative("b", 0.4),), reason="Unsure."),
    Verdict("", reason="No text."),
]
LABELS = ["a", "b", "b", "b"]


def test_figures_worked_out_on_paper():
    assert metrics.accuracy(VERDICTS, LABELS) == 0.5
    assert metrics.accuracy(VERDICTS, LABELS, top=3) == 0.75
    assert metrics.answered_share(VERDICTS) == 0.5
    assert metrics.category_figures(VERDICTS, LABELS) == [("a", 1, 0.5, 1, 2 / 3), ("b", 3, 1, 1 / 3, 0.5)]
    assert metrics.expected_calibration_error(VERDICTS, LABELS) == pytest.approx((2 * 0.45 + 0.6) / 3)


def test_the_interval_widens_where_sites_fail_together():
    right = [True] * 80 + [False] * 20
    assert metrics.accuracy_interval(right, range(100)) == pytest.approx((0.7112, 0.8666), abs=1e-4)
    assert metrics.accuracy_interval(right, [row // 10 for row in range(100)]).low < 0.5


@pytest.mark.parametrize(("fallback", "expected"), [("weighted", "birds"), ("paper", "cooking")])
def test_a_thin_page_uses_as_many_summaries_as_its_model_allows(small_model, fallback, expected):
    titles = ["heron"] * 5 + ["oven flour butter recipe sauce garlic"] * 20
    linked = [Page(f"HTTP://A.test:80/{number}", title) for number, title in enumerate(titles)]
    thin = Page("http://a.test/").with_links(Link(f"http://a.test/{number}") for number in range(25))
    (verdict,) = predict(replace(small_model, fallback=Fallback(fallback)), [thin], linked)
    assert (verdict.best_guess, verdict.method) == (expected, "links")


@pytest.mark.parametrize(
    ("sites", "kind", "reason"),
    [
        ("ppqqrrss", "site", "4 sites"),
        ("pppppppp", "page", "only one site"),
        ("ppppppqr", "page", "most pages come from one site"),
        ("pqprpsps", "page", '"a" come from too few sites'),
        ("pqr-----", "page", "most pages have no"),
        ("ppqqrr--", "site", "3 sites"),
    ],
)
def test_the_split_is_by_site_where_that_is_sound(sites, kind, reason):
    split = choose_split("ab" * 4, range(8), [[None if site == "-" else site for site in sites]])
    assert split.kind == kind
    assert reason in split.reason


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.integers(0, 20), st.sampled_from([*"pqrs", None])), min_size=1
    ),
    st.sampled_from(["auto", "site", "page"]),
    st.none() | st.integers(2, 6),
)
def test_any_split_is_refused_or_keeps_groups_together_and_can_train(rows, kind, folds):
    labels, contents, sites = zip(*rows, strict=True)
    try:
        split = choose_split(labels, contents, [sites], kind, folds)
    except InputError:
        return
    assert set(split.folds) == set(range(folds or split.fold_count))
    pairs = zip(sites if split.kind == "site" else contents, split.folds, strict=True)
    kept = {pair for pair in pairs if pair[0] is not None}
    assert len(kept) == len(dict(kept))
    for tested in set(split.folds):
        assert len({label for label, fold in zip(labels, split.folds, strict=True) if fold != tested}) > 1
