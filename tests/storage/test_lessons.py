import json

import pytest

from classifier.errors import InputError
from classifier.page import Page
from storage.personal import user_folder
from storage.personal.lessons import add_lesson, delete_lesson, delete_lessons, list_lessons, read_lessons
from storage.personal.models import open_model
from tests.support.commands import run
from tests.support.crawling import HEALTH, SPORT, crawl, results
from tests.support.site import Site, html

BEES = [
    "The beekeeper opens the hive to check the queen, the brood and the honey in each comb.",
    "Bees gather nectar and pollen, and the colony stores honey in wax combs inside the hive.",
    "A swarm leaves the hive with the old queen, and the beekeeper catches the bees in a box.",
    "Varroa mites weaken a colony of bees, so beekeepers treat each hive after the honey harvest.",
    "In winter the bees cluster around the queen, and the beekeeper feeds the hive with syrup.",
    "Smoke calms the bees while the beekeeper lifts frames of honey and brood out of the hive.",
]
CLINIC = Page("http://a.test/clinic", "Clinic", HEALTH)


def category_of(page):
    return open_model("taught").classify_page(page).category


def teach_bees():
    for number, text in enumerate(BEES[:5]):
        add_lesson(Page(f"http://a.test/{number}", text=text), "Beekeeping" if number == 0 else " beekeeping")


def test_a_correction_holds_for_its_page_and_can_be_undone():
    first, second = add_lesson(CLINIC, "travel"), add_lesson(CLINIC, "Games")
    assert list_lessons() == [second, first] and first.category == "Travel"
    assert category_of(Page(CLINIC.url + "#top", text="The text has changed.")) == "Games"
    assert category_of(Page(text=SPORT)) == "Sports & Fitness"
    assert delete_lesson(second.id) and category_of(CLINIC) == "Travel"
    assert len(delete_lessons()) == 1 and category_of(CLINIC) == "Health"
    assert not delete_lesson(first.id) and not delete_lesson("../token")


def test_a_new_category_gets_unseen_pages_and_leaves_others_alone():
    teach_bees()
    verdict = open_model("taught").classify(BEES[5])
    assert (verdict.category, verdict.model) == ("Beekeeping", "taught") and "hive" in verdict.terms
    assert sum(verdict.scores.values()) == pytest.approx(1)
    assert category_of(CLINIC) == "Health"


def test_commands_and_crawls_use_the_lessons(tmp_path):
    teach_bees()
    (tmp_path / "page.txt").write_text(BEES[5])
    assert (
        json.loads(run("classify", tmp_path / "page.txt", "--model", "taught", "--json").stdout)["category"]
        == "Beekeeping"
    )
    with Site() as site:
        site.pages |= {"/": html("Clinic", HEALTH, ["/bees"]), "/bees": html("Hives", BEES[5])}
        crawl(tmp_path / "store.db", site.url("/"), topic=("beekeeping",), model="taught")
    assert {path: row["on_topic"] for path, row in results(tmp_path / "store.db").items()} == {
        "/": 0,
        "/bees": 1,
    }


@pytest.mark.parametrize(
    ("page", "category"), [(CLINIC, " "), (CLINIC, "a\x1b[2J"), (Page(text="1 2"), "Games")]
)
def test_a_lesson_needs_words_and_a_name(page, category):
    with pytest.raises(InputError):
        add_lesson(page, category)
    assert list_lessons() == []


@pytest.mark.parametrize(("content", "cause"), [("{", "damaged"), ('{"format": 99}', "newer version")])
def test_a_lesson_that_cannot_be_read_is_named_and_kept(content, cause):
    file = user_folder() / "lessons" / f"{add_lesson(CLINIC, 'Games').id}.json"
    file.write_text(content)
    with pytest.raises(InputError, match=f"{file.name}.*{cause}"):
        open_model("taught")
    assert file.read_text() == content


def test_a_huge_page_makes_a_small_lesson_that_still_knows_it():
    page = Page(title="Fever", text="Doctors treat the fever with rest. " * 100_000)
    add_lesson(page, "Mine")
    assert len(read_lessons()[-1][1].text) == 100_000
    verdict = open_model("taught").classify_page(page)
    assert (verdict.category, verdict.score) == ("Mine", 1)
