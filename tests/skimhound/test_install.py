"""Skimhound works outside its checkout, installed from a wheel or from a git URL."""

import json
import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest

from tests.support.commands import PROJECT, code_blocks, demo_pages, json_lines
from tests.support.crawling import sport
from tests.support.handbook import chapter, contents, handbook
from tests.support.notebook import Kernel
from tests.support.server import Server
from tests.support.site import Site, html

FOOD = "Food & Dining"


def inherited():
    return {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTHON"))}


def call(*command, cwd=None, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=inherited() | variables, capture_output=True, encoding="utf-8", timeout=180
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def copy_of_the_project(folder):
    build = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    for package in build["targets"]["wheel"]["packages"]:
        shutil.copytree(PROJECT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(PROJECT / name, folder)
    return folder


def wheel(project):
    # By way of a source distribution, as a release is built.
    call(sys.executable, "-m", "build", "--no-isolation", cwd=project)
    (built,) = project.glob("dist/*.whl")
    return str(built)


def git_url(project):
    if not shutil.which("git"):
        pytest.skip("git is not on PATH")
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Snapshot"]):
        call("git", *settings, *arguments, cwd=project)
    return f"git+{project.as_uri()}"


def install(requirement, folder):
    """Into a new environment that borrows the dependencies of this one. Gives its folder of scripts."""
    venv.create(folder)
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    # Python reads no .pth file in a folder that is added this way, so the editable install stays out.
    Path(paths["purelib"], "dependencies.pth").write_text("\n".join(site.getsitepackages()), "locale")
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    call(Path(paths["scripts"], "python"), "-m", "pip", "install", *options, requirement, cwd=folder)
    return Path(paths["scripts"])


def check_serve(skimhound, work):
    command = [skimhound, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=work, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            server = Server(process, "")
            for line in process.stderr:
                server.banner += line
                if "Ctrl-C" in line:
                    break
            verdict = server.classify(demo_pages()["/kitchen/risotto.html"]).body
            assert (verdict["category"], verdict["kind"]) == (FOOD, "article")
            manifest = json.loads((server.extension_folder / "manifest.json").read_bytes())
            assert (server.extension_folder / manifest["action"]["default_popup"]).is_file()
        finally:
            process.kill()


def installed(package, folder):
    project = copy_of_the_project(folder / "project")
    scripts = install(package(project), folder / "environment")
    project.rename(folder / "moved")
    return scripts


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    return installed(wheel, tmp_path_factory.mktemp("wheel"))


def test_installed_from_git(tmp_path):
    scripts, work = installed(git_url, tmp_path), tmp_path / "work"
    work.mkdir()
    assert FOOD in call(scripts / "skimhound", "demo", cwd=work)
    check_serve(scripts / "skimhound", work)


def test_installed_from_a_wheel(from_wheel, tmp_path):
    python, skimhound, work = from_wheel / "python", from_wheel / "skimhound", tmp_path
    location = call(python, "-c", "import crawler; print(crawler.__file__)", cwd=work)
    assert Path(location.strip()).is_relative_to(from_wheel.parent)

    assert FOOD in call(skimhound, "demo", cwd=work)
    assert list(work.iterdir()) == []

    with Site(demo_pages()) as pages:
        seed = pages.url("/kitchen/index.html")
        call(skimhound, "crawl", seed, "--topic", FOOD, "--max-pages", "3", "--delay", "0", cwd=work)
        arguments = [f"seeds={seed}", f"topic={FOOD}", "max_pages=4", "delay=0", "name=by-scrapy"]
        scrapy = [python, "-m", "scrapy", "crawl", "focused", *(f"-a{argument}" for argument in arguments)]
        call(*scrapy, cwd=work, SCRAPY_SETTINGS_MODULE="crawler.settings")
    crawls = json_lines(call(skimhound, "crawls", "--format", "jsonl", cwd=work))
    assert [crawl["pages"] for crawl in crawls] == [4, 3]

    check_serve(skimhound, work)


def small_handbook():
    """Few enough pages for a crawl that waits a second between them."""
    kept = [*chapter("Replication")[:3], chapter("Geometry")[0]]
    pages = {path: re.sub(r"<a .*?</a>", "", page) for path, page in handbook().items() if path in kept}
    return pages | {"/": contents("Handbook", [(path, "Read on") for path in kept])}


def test_the_recipe_for_a_markdown_corpus(from_wheel, tmp_path):
    (tmp_path / "corpus.py").write_text(code_blocks("guides/corpus.md", "python")[0], "utf-8")
    with Site(small_handbook()) as pages:
        call(from_wheel / "python", "corpus.py", pages.url(), "replication, standby servers", cwd=tmp_path)
    corpus = json_lines((tmp_path / "corpus.jsonl").read_text("utf-8"))
    assert {page["url"] for page in corpus} == set(map(pages.url, chapter("Replication")[:3]))
    assert all(page["markdown"].startswith(f"# {page['title']}\n\n") for page in corpus)


def test_the_recipe_for_a_notebook(from_wheel, tmp_path):
    with Site(small_handbook()) as pages, Kernel(tmp_path, from_wheel / "python", inherited()) as kernel:
        code = [
            cell.replace("https://docs.example.org/", pages.url())
            for cell in code_blocks("guides/notebook.md", "python")
        ]
        assert not any("example.org" in cell for cell in code)
        cells = list(map(kernel.run, code))
        weakest = kernel.run("weakest").value
    assert [cell.error for cell in cells] == [None] * 3
    table, words, lost = (cell.value for cell in cells)
    assert table.count(pages.origin) == 3
    assert "replication" in words
    assert weakest in lost


def test_the_recipe_for_a_spider_of_ones_own(from_wheel, tmp_path):
    (spider,) = code_blocks("guides/spider.md", "python")
    (tmp_path / "birds.py").write_text(spider, "utf-8")
    gulls = "Gulls, terns and puffins are sea birds that nest in colonies on cliffs, and dive for fish. " * 5
    pages = {"/": sport("/gulls", "/sport"), "/gulls": html("Gulls", gulls), "/sport": sport("/behind")}
    with Site(pages) as served:
        arguments = "runspider", "birds.py", "-a", f"seed={served.url()}", "-O", "finds.jsonl"
        call(from_wheel / "python", "-m", "scrapy", *arguments, cwd=tmp_path)
    (find,) = json_lines((tmp_path / "finds.jsonl").read_text("utf-8"))
    assert (find["url"], find["markdown"][:14]) == (served.url("/gulls"), "# Gulls\n\nGulls")
    assert sorted(served.paths) == ["/", "/gulls", "/sport"]
