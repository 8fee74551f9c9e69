"""The audit's intervals."""

import pytest
from scipy.stats import hypergeom

from benchmarks.audit_coverage import Case, coverage
from crawler.audit import wanted_among


def test_a_census_leaves_no_doubt():
    assert wanted_among(10, wanted=7, unwanted=3) == (7, 7, 7)


def test_skipped_pages_may_be_either():
    assert wanted_among(10, wanted=6, unwanted=2, skipped=2) == (7.5, 6, 8)


def test_a_sample_without_a_wanted_page_does_not_rule_them_out():
    estimate, low, high = wanted_among(1_000_000, wanted=0, unwanted=30)
    assert (estimate, low) == (0, 0)
    assert high == pytest.approx(1_000_000 * (1 - 0.05 ** (1 / 30)), rel=0.001)


@pytest.mark.parametrize(("pages", "sampled", "wanted"), [(40, 30, 24), (500, 30, 3), (12, 5, 5), (90, 1, 0)])
def test_the_interval_holds_the_totals_that_a_mid_p_test_does_not_reject(pages, sampled, wanted):
    def is_kept(total):
        below = (
            hypergeom.cdf(wanted, pages, total, sampled) - hypergeom.pmf(wanted, pages, total, sampled) / 2
        )
        return 0.025 < below < 0.975

    kept = list(filter(is_kept, range(pages + 1)))
    assert wanted_among(pages, wanted, sampled - wanted)[1:] == (kept[0], kept[-1])


def test_the_intervals_hold_the_truth_about_95_times_in_100():
    shares = coverage(Case("plain", 80, 0.7, 100, 0.3, 40), trials=250)
    assert all(0.92 <= share <= 0.98 for share in shares.values()), shares


def test_neither_teaching_nor_skipping_the_hard_pages_makes_them_miss():
    shares = coverage(Case("hard", 80, 0.7, 100, 0.3, 40, skips_unwanted=0.5, changes=8), trials=60)
    assert min(shares.values()) >= 0.92, shares
