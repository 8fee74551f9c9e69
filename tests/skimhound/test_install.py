"""Skimhound works outside its checkout, installed from a wheel or from a git URL."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest

from tests.support.commands import PROJECT, demo_pages, json_lines
from tests.support.server import Server
from tests.support.site import Site

FOOD = "Food & Dining"


def call(*command, cwd=None, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTHON"))}
    done = subprocess.run(
        command, cwd=cwd, env=inherited | variables, capture_output=True, encoding="utf-8", timeout=180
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


@pytest.mark.parametrize("package", [wheel, git_url])
def test_installed_elsewhere(package, tmp_path):
    project = copy_of_the_project(tmp_path / "project")
    scripts = install(package(project), tmp_path / "environment")
    project.rename(tmp_path / "moved")
    python, skimhound, work = scripts / "python", scripts / "skimhound", tmp_path / "work"
    work.mkdir()
    location = call(python, "-c", "import crawler; print(crawler.__file__)", cwd=work)
    assert Path(location.strip()).is_relative_to(tmp_path / "environment")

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
