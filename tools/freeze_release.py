"""Keeps what a release wrote and offered, for later ones to test: `python -m tools.freeze_release`."""

import json
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import skimhound
from classifier.html.parsing import parse_html
from crawler.marks import Marker
from storage.personal.lessons import add_lesson
from storage.store import open_store
from storage.views import VIEWS
from tools.demo_crawl import DEMO_SITE, ORIGIN, crawl_demo
from tools.interface import public_names

RELEASES = Path(__file__).parents[1] / "tests" / "releases"
_RECIPES = {"default": (), "lsi": ("--reduce=lsi", "--dimensions=4"), "knn": ("--classifier=knn",)}
_SECTIONS = ("kitchen", "money", "sport")
_SAMPLES = (
    "<title>Onion soup</title><p>Fry the onions in butter, add stock and salt, and simmer for an hour.",
    "<title>Saving</title><p>The bank pays interest on the money, and the loan has a fixed rate.",
    "<title>The final</title><p>The team won the match with a late goal, and the runners finished the race.",
)


def freeze_store(work: Path, folder: Path) -> None:
    """A crawl that has ended and has marks, and one with links still queued."""
    db = work / "store.db"
    crawl_demo(str(db), "food", seeds=(f"{ORIGIN}/index.html",), topic=("Food & Dining",))
    crawl_demo(str(db), "unfinished", seeds=(f"{ORIGIN}/kitchen/risotto.html",), max_pages=4)
    with open_store(db) as store:
        marker = Marker(store, "food")
        marker.mark(
            [(f"{ORIGIN}/kitchen/risotto.html", "wanted"), (f"{ORIGIN}/kitchen/coffee.html", "unwanted")]
        )
        marker.mark([(question.url, "wanted") for question in marker.audit_questions(1)])
    with open_store(db) as store, store.session() as session:
        views = {name: [row._asdict() for row in session.execute(view)] for name, view in VIEWS.items()}
        (folder / "names.txt").write_text("\n".join(public_names(store)) + "\n", "utf-8")
    (folder / "store.db.xz").write_bytes(lzma.compress(db.read_bytes()))
    (folder / "views.json.xz").write_bytes(lzma.compress(json.dumps(views).encode()))


def freeze_models(work: Path, folder: Path) -> None:
    for section in _SECTIONS:
        shutil.copytree(DEMO_SITE / section, work / "pages" / section)
    verdicts = []
    for name, options in _RECIPES.items():
        file = folder / f"{name}.model"
        subprocess.run(
            [sys.executable, "-m", "skimhound", "train", work / "pages", "-o", file, *options],
            check=True,
            capture_output=True,
        )
        for html in _SAMPLES:
            verdict = skimhound.load_model(file).classify(html)
            verdicts.append(
                {"model": file.name, "html": html, "guess": verdict.best_guess, "score": verdict.score}
            )
    (folder / "verdicts.json").write_text(json.dumps(verdicts, indent=1) + "\n", "utf-8")


def freeze_lesson(work: Path, folder: Path) -> None:
    os.environ["SKIMHOUND_HOME"] = str(work / "home")
    add_lesson(parse_html(_SAMPLES[0], f"{ORIGIN}/soup.html"), "Soups")
    shutil.copytree(work / "home" / "lessons", folder / "lessons")


def main() -> None:
    folder = RELEASES / version("skimhound")
    if folder.exists():
        sys.exit(f"{folder} exists, and a release never changes. Raise the version first.")
    folder.mkdir()
    with tempfile.TemporaryDirectory() as work:
        for freeze in (freeze_store, freeze_models, freeze_lesson):
            freeze(Path(work), folder)


if __name__ == "__main__":
    main()
