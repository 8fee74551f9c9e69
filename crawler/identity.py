"""What makes two commands the same crawl: their seeds and their topic."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from classifier.model import Model
from classifier.topic import match_categories
from classifier.urls import host_of, normalize_url
from crawler.options import CrawlOptions
from storage.personal.models import BUILT_IN, TAUGHT


def stated_topic(options: CrawlOptions, model: Model) -> dict[str, Any]:
    """The topic as the user gave it, in one spelling. It is empty for "more like the seeds"."""
    parts = {
        "categories": sorted(set(match_categories(model, options.topic))),
        "about": " ".join((options.about or "").casefold().split()),
        "like": sorted({normalize_url(source) or lasting_path(source) for source in options.like}),
    }
    return {name: value for name, value in parts.items() if value}


def made_name(seeds: Sequence[str], topic: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps([sorted(seeds), topic], sort_keys=True).encode()).hexdigest()
    words = re.findall(r"\w+", " ".join([*topic.get("categories", ()), topic.get("about", "")]).lower())
    return "-".join([host_of(min(seeds)).removeprefix("www.")[:40], *words[:3], digest[:8]])


def lasting_model(name: str) -> str:
    return name if name in (BUILT_IN, TAUGHT) else lasting_path(name)


def lasting_path(path: str) -> str:
    """Spelt so that it names the same file from any folder."""
    return str(Path(path).resolve()) if os.path.exists(path) else path  # noqa: PTH110
