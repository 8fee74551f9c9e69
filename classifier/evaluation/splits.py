"""Dealing labelled pages into folds, so that related pages stay together and categories stay balanced."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from random import Random
from typing import Literal, NamedTuple

from classifier.errors import InputError

DEFAULT_FOLDS = 5
_MIN_SITES = 3
# Past these shares of the pages, a split by site says more about the sample than about the recipe.
_MAX_WITHOUT_SITE = 0.5
_MAX_IN_ONE_SITE = 2 / 3
_MAX_UNLEARNT = 0.1


class Split(NamedTuple):
    kind: Literal["site", "page"]
    reason: str
    folds: list[int]
    """For each page, the fold in which it is tested, from 0."""
    groups: Sequence[Hashable]
    """For each page, what it was kept together with."""

    @property
    def fold_count(self) -> int:
        return max(self.folds) + 1


def choose_split(
    labels: Sequence[str],
    contents: Sequence[Hashable],
    sitings: Sequence[Sequence[str | None]],
    kind: str = "auto",
    folds: int | None = None,
) -> Split:
    """Pages with equal `contents` are copies. `sitings` are ways to name each page's site, best first."""
    if len(set(labels)) < 2:
        raise InputError("Cross-validation needs pages in at least two categories.")
    obstacle = ""
    if kind != "page":
        # Even a forced split would rather be a sound one by host than a lopsided one by domain.
        for forced in (False, True) if kind == "site" else (False,):
            for sites in sitings:
                split = _by_site(labels, contents, sites, folds, forced)
                if isinstance(split, Split):
                    return split
                obstacle = split
    if kind == "site":
        raise InputError(f"Cannot split by site: {obstacle}. Use --split page.")
    return _by_page(labels, contents, folds, obstacle or "it was asked for")


def deal(labels: Sequence[str], groups: Sequence[Hashable], folds: int) -> list[int]:
    """Largest first, each group goes to the fold that has least of its categories. Never varies."""
    members: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
    for group, label in zip(groups, labels, strict=True):
        members[group][label] += 1
    order = list(members)
    Random(0).shuffle(order)
    totals, fold_of = Counter(labels), {}
    held: list[Counter[str]] = [Counter() for _ in range(folds)]
    for group in sorted(order, key=lambda group: -members[group].total()):
        counts = members[group].items()
        crowding = [
            (sum(fold[label] * count / totals[label] ** 2 for label, count in counts), fold.total())
            for fold in held
        ]
        fold_of[group] = crowding.index(min(crowding))
        held[fold_of[group]].update(members[group])
    return [fold_of[group] for group in groups]


def unlearnt_categories(labels: Sequence[str], folds: Sequence[int]) -> list[str]:
    """Those whose pages are all in one fold, so that the model which is tested on them lacks the category."""
    spread = Counter(label for label, _ in set(zip(labels, folds, strict=True)))
    return sorted(label for label, count in spread.items() if count == 1)


def _by_site(
    labels: Sequence[str],
    contents: Sequence[Hashable],
    sites: Sequence[str | None],
    folds: int | None,
    forced: bool,
) -> Split | str:
    """The split, or what stands in its way."""
    sizes, pages = Counter(filter(None, sites)), len(labels)
    if not sizes:
        return "no page has an http or https URL"
    if not forced and sites.count(None) > _MAX_WITHOUT_SITE * pages:
        return "most pages have no http or https URL"
    if len(sizes) < (folds or (2 if forced else _MIN_SITES)):
        found = "one site" if len(sizes) == 1 else f"{len(sizes)} sites"
        return f"the pages come from only {found}" + (f", too few for {folds} folds" if folds else "")
    site, size = sizes.most_common(1)[0]
    if not forced and size > _MAX_IN_ONE_SITE * pages:
        return f"most pages come from one site, {site}"
    groups = [site or (content,) for site, content in zip(sites, contents, strict=True)]
    dealt = deal(labels, groups, folds or min(DEFAULT_FOLDS, len(sizes)))
    unlearnt = unlearnt_categories(labels, dealt)
    too_many = not forced and sum(label in unlearnt for label in labels) > _MAX_UNLEARNT * pages
    if too_many or not _can_train(labels, dealt):
        return f'the pages of "{unlearnt[0]}" come from too few sites'
    return Split("site", f"the pages come from {len(sizes):,} sites", dealt, groups)


def _by_page(labels: Sequence[str], contents: Sequence[Hashable], folds: int | None, reason: str) -> Split:
    distinct = len(set(contents))
    if folds and folds > distinct:
        raise InputError(f"There are too few different pages ({distinct:,}) for {folds:,} folds.")
    dealt = deal(labels, contents, folds or min(DEFAULT_FOLDS, distinct))
    if not _can_train(labels, dealt):
        small = unlearnt_categories(labels, dealt)[0]
        raise InputError(
            f'The category "{small}" has too few different pages to both learn from and test on. Add some.'
        )
    return Split("page", reason, dealt, contents)


def _can_train(labels: Sequence[str], folds: Sequence[int]) -> bool:
    pairs = set(zip(labels, folds, strict=True))
    return all(len({label for label, fold in pairs if fold != tested}) > 1 for tested in set(folds))
