import weakref
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.html.parsing import parse_html
from classifier.page import Page
from classifier.weighting.fuzzy import INPUT_SETS, OUTPUT_SETS, memberships
from classifier.weighting.hashing import KeyTable, hashes_of
from classifier.weighting.scheme import SCHEMES, Weighting
from classifier.weighting.sets import FIXED_SETS, tune_sets
from classifier.weighting.terms import count_terms, spellings
from classifier.weighting.tokens import fold, is_word, separate, tokenize

share = st.floats(0, 1)
grid = st.sampled_from([0.1, 0.2, 0.5, 0.75, 1.0])
RULE_BASES = {name: rules for name, rules in SCHEMES.items() if rules}


def degrees_by_set(inputs, sets):
    names = [(criterion, level) for criterion, levels in INPUT_SETS.items() for level in levels]
    return dict(zip(names, memberships(inputs, sets)[:-1], strict=True))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("It’s Café-MP3, 1997™", ["it", "s", "café", "mp0", "0000"]),
        ("Cafe\u0301 ﬁsh hy\u00adphen İzmir", ["café", "fish", "hyphen", "izmir"]),
        ("Привет, МИР", ["привет", "мир"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("疟疾疫苗DNA。鸟", ["疟疾", "疾疫", "疫苗", "dna", "鸟"]),
        ("ﾜｸﾁﾝ", ["ワク", "クチ", "チン"]),
        ("สุขภาพ", ["สุข", "ุขภ", "ขภา", "ภาพ"]),
    ],
)
def test_tokens_in_any_script(text, tokens):
    assert tokenize(text) == tokens


@given(st.text())
def test_folding_keeps_every_character_in_its_place(text):
    assert [len(token) for token in fold(separate(text)).split(" ")] == [
        len(token) for token in separate(text).split(" ")
    ]


def test_spellings_are_the_pages_own():
    assert spellings(count_terms(parse_html("<p>the H5N1 Virus, a virus")), ["virus", "h0n0"]) == [
        "Virus",
        "H5N1",
    ]


@pytest.mark.parametrize("scheme", RULE_BASES)
@given(values=st.tuples(share, share, share, share), breakpoints=st.lists(grid, min_size=4, max_size=4))
def test_the_closed_form_agrees_with_numerical_integration(scheme, values, breakpoints):
    sets = {**FIXED_SETS, "frequency": tuple(sorted(breakpoints))}
    inputs = {name: np.array([value]) for name, value in zip(INPUT_SETS, values, strict=True)}
    degrees = degrees_by_set(inputs, sets)
    axis = np.linspace(0, 1, 1801)
    shape = np.zeros_like(axis)
    for premises, consequent in RULE_BASES[scheme].rules:
        a, b, c, d = OUTPUT_SETS[consequent]
        strength = min(degrees[name, level][0] for name, level in premises.items())
        shape += strength * np.interp(axis, [a - 1e-9, b, c, d + 1e-9], [0, 1, 1, 0])
    centre = np.trapezoid(shape * axis) / np.trapezoid(shape)
    assert RULE_BASES[scheme].importance(inputs, sets)[0] == pytest.approx(centre, abs=1e-4)


@given(st.lists(share, min_size=1), st.lists(grid, min_size=4, max_size=4))
def test_degrees_sum_to_one_even_where_breakpoints_coincide(values, breakpoints):
    sets = {**FIXED_SETS, "frequency": tuple(sorted(breakpoints))}
    by_set = degrees_by_set(dict.fromkeys(INPUT_SETS, np.array(values)), sets)
    degrees = np.array([by_set["frequency", level] for level in INPUT_SETS["frequency"]])
    assert np.allclose(degrees.sum(axis=0), 1) and (degrees >= 0).all()


def test_degrees_worked_out_on_paper():
    inputs = dict.fromkeys(INPUT_SETS, np.array([0.25, 0.5]))
    by_set = degrees_by_set(inputs, {**FIXED_SETS, "title": (0.5, 0.5), "emphasis": (0, 0.1, 0.2, 0.6)})
    expected = [[1, 0], [0, 1], [0.75, 0], [0.25, 1], [0, 0], [0, 0], [0.875, 0.25], [0.125, 0.75]]
    assert np.allclose(list(by_set.values()), [*expected, [1, 0.5], [0, 0.5]])


@given(st.text(), st.text("ab1 é疟"), st.text("abc "))
def test_counting_in_arrays_agrees_with_plain_tokens(title, text, emphasis):
    terms = count_terms(Page(title=title, text=text, emphasis=emphasis))
    fields = [tokenize(f"{title} {text}"), tokenize(title), tokenize(emphasis)]
    assert terms.tokens == list(dict.fromkeys(token for field in fields for token in field))
    for numbers, field in zip([terms.sequence, terms.title, terms.emphasis], fields, strict=True):
        assert [terms.tokens[number] for number in numbers] == field
    assert terms.is_word.tolist() == list(map(is_word, terms.tokens))
    assert terms.hashes.tolist() == hashes_of(terms.tokens).tolist()


def test_a_token_has_one_hash_wherever_it_stands_in_a_long_text():
    hashes = hashes_of(["heron", *map(str, range(50_000)), "heron"])
    assert hashes[0] == hashes[-1] == hashes_of(["heron"])[0]
    assert len(set(hashes.tolist())) == 50_001


@given(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(-50, 50), unique=True), st.integers(0, 30))
def test_a_key_table_finds_its_keys_and_no_others(keys, held):
    places = KeyTable(np.array(keys[:held], np.int64)).places_of(np.array(keys, np.int64))
    assert places.tolist() == [place if place < held else -1 for place in range(len(keys))]


def test_neither_a_page_nor_its_counts_are_kept_alive():
    page = parse_html("<title>heron</title><p>a pond")
    terms, reference = count_terms(page), weakref.ref(page)
    assert count_terms(replace(page, emphasis="pond")).emphasis.tolist() == [2]
    counts = weakref.ref(count_terms(page))
    assert counts() is None
    del page
    assert reference() is None
    reference = weakref.ref(terms)
    del terms
    assert reference() is None


def test_weights_worked_out_on_paper():
    terms = count_terms(parse_html("<title>heron</title><p><b>heron</b> heron the pond heron heron heron"))
    found, weights = Weighting(stop_words=frozenset({"the"})).weigh(terms)
    # Both of heron's rules say "very high"; both of pond's say "no".
    assert dict(zip([terms.tokens[index] for index in found], weights, strict=True)) == pytest.approx(
        {"heron": 74 / 81, "pond": 7 / 81}
    )


def test_tuning_takes_the_branch_that_the_values_call_for():
    def tuned(frequencies):
        nothing = np.zeros(len(frequencies))
        return tune_sets([{"frequency": np.array(frequencies), "title": nothing, "emphasis": nothing}])

    assert tuned([0.1] * 7 + [0.4, 0.5, 0.6, 0.7, 1])["frequency"] == pytest.approx((0.2, 0.5, 0.6, 0.7))
    uniform = tuned([0.1, 0.3, 0.4, 0.5, 0.9, 1])
    assert uniform["frequency"] == pytest.approx((0.3, 0.4, 0.5, 0.9))
    assert (uniform["title"], uniform["emphasis"]) == (FIXED_SETS["title"], FIXED_SETS["emphasis"])
