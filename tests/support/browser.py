"""Real Chromium, with the extension loaded."""

import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.support.crawling import crawl
from tests.support.waiting import eventually

_CHROMIUM_NAMES = ("chromium", "chromium-browser")

# Run in another page of the extension, this copies the real popup's category into that page's title.
WATCH_REAL_POPUP = """() => {
    const timer = setInterval(() => {
        const [popup] = chrome.extension.getViews({type: "popup"});
        const category = popup?.document.getElementById("category")?.textContent;
        if (!category) return;
        document.title = `Popup: ${category}`;
        clearInterval(timer);
    }, 100);
}"""

TAB_IDS = "async () => (await chrome.tabs.query({})).map(({id}) => id)"


def find_chromium():
    """Skips the test if there is none. Branded Chrome will not do: it ignores --load-extension."""
    for name in _CHROMIUM_NAMES:
        if path := shutil.which(name):
            return path
    pytest.skip(f"no browser: none of {', '.join(_CHROMIUM_NAMES)} is on PATH")


class Browser:
    def __init__(self, context):
        self.context = context
        self._devtools = context.browser.new_browser_cdp_session()
        self.worker = next(iter(context.service_workers), None) or context.wait_for_event("serviceworker")
        self.extension_id = self.worker.url.split("/")[2]
        # Playwright can reach the worker before the extension's APIs are there.
        eventually(lambda: self.evaluate("() => Boolean(globalThis.chrome?.tabs)"))
        self._own_tabs = eventually(lambda: self.evaluate(TAB_IDS))

    def open(self, url):
        tab = self.context.new_page()
        tab.goto(url)
        return tab

    def click_button(self, tab, url=None):
        """Click the toolbar button, which grants activeTab and opens the real popup."""
        tab.bring_to_front()
        [target] = eventually(lambda: [each for each in self._targets() if each["url"] == (url or tab.url)])
        self._devtools.send(
            "Extensions.triggerAction", {"id": self.extension_id, "targetId": target["targetId"]}
        )

    def popup_for(self, tab, url=None):
        """The popup, once it has its answer. Playwright cannot reach the real one, so this is a tab."""
        popup = self.context.new_page()
        self.click_button(tab, url)
        popup.goto(f"chrome-extension://{self.extension_id}/popup/popup.html")
        state_of(popup)
        popup.bring_to_front()  # Behind, it draws once a second, and each click waits for several frames.
        return popup

    def real_popup_category(self, tab):
        watcher = self.open(f"chrome-extension://{self.extension_id}/popup/popup.html")
        watcher.evaluate(WATCH_REAL_POPUP)
        self.click_button(tab)
        category = eventually(lambda: watcher.title().partition("Popup: ")[2])
        watcher.close()
        return category

    def evaluate(self, function, argument=None):
        """Runs a JavaScript function where the extension's own APIs are."""
        return self.worker.evaluate(function, argument)

    def close_tabs(self):
        close_other_tabs(self, self._own_tabs)

    def _targets(self):
        return self._devtools.send("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]


def close_other_tabs(browser, kept):
    """By the browser's own list: a driver learns only later of a tab that the extension has opened."""
    others = [tab for tab in browser.evaluate(TAB_IDS) if tab not in kept]
    browser.evaluate("ids => chrome.tabs.remove(ids)", others)
    eventually(lambda: set(browser.evaluate(TAB_IDS)).isdisjoint(others))


def crawl_aside(*arguments, **options):
    """Playwright has an event loop in this thread."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(crawl, *arguments, **options).result()


def state_of(popup):
    """Waits until the popup has stopped working, and names what it shows."""
    return eventually(lambda: popup.evaluate("() => document.body?.dataset.state?.replace('working', '')"))


def shown(popup, selector, words):
    """Waits until a visible element has these words, and gives all its text."""
    read = "s => { const e = document.querySelector(s); return e?.checkVisibility() ? e.innerText : '' }"
    try:
        return eventually(lambda: words in (text := popup.evaluate(read, selector)) and text)
    except AssertionError:
        pytest.fail(f"no {words!r} in {selector}. The page says:\n{popup.inner_text('body')}")


@contextmanager
def playwright_session():
    find_chromium()
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright


@contextmanager
def chromium_with_extension(playwright, folder, **options):
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        _agree_to_prompts(Path(profile), Path(folder))
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=find_chromium(),
            headless=True,
            args=[
                f"--disable-extensions-except={folder}",
                f"--load-extension={folder}",
                "--enable-unsafe-extension-debugging",
                # The browser's own background requests must not leave the machine.
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
                "--no-proxy-server",
            ],
            **options,
        )
        try:
            yield Browser(context)
        finally:
            context.close()


def _agree_to_prompts(profile, folder):
    """Nothing can click Chromium's permission prompt, but it shows none for what was once agreed to.

    The extension still starts without its optional permissions, and must ask for them in a click.
    """
    manifest = json.loads((folder / "manifest.json").read_bytes())
    agreed = {"api": manifest["optional_permissions"], "explicit_host": manifest["optional_host_permissions"]}
    digest = hashlib.sha256(bytes(folder.resolve())).hexdigest()[:32]
    extension_id = "".join(chr(ord("a") + int(digit, 16)) for digit in digest)
    settings = {extension_id: {"granted_permissions": agreed, "runtime_granted_permissions": agreed}}
    (profile / "Default").mkdir()
    (profile / "Default" / "Preferences").write_text(json.dumps({"extensions": {"settings": settings}}))
