"""Real Chromium, with the extension loaded."""

import shutil
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import pytest

_CHROMIUM_NAMES = ("chromium", "chromium-browser")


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

    def open(self, url):
        tab = self.context.new_page()
        tab.goto(url)
        return tab

    def click_button(self, tab):
        """Click the toolbar button, which grants activeTab and opens the real popup."""
        tab.bring_to_front()
        targets = self._devtools.send("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]
        [target] = [target for target in targets if target["url"] == tab.url]
        self._devtools.send(
            "Extensions.triggerAction", {"id": self.extension_id, "targetId": target["targetId"]}
        )

    def popup_for(self, tab):
        """The popup, once it has its answer. Playwright cannot reach the real one, so this is a tab."""
        popup = self.context.new_page()
        self.click_button(tab)
        popup.goto(f"chrome-extension://{self.extension_id}/popup/popup.html")
        state_of(popup)
        return popup

    def close_tabs(self):
        for tab in self.context.pages[1:]:
            tab.close()


def state_of(popup):
    """Waits until the popup has stopped working, and names what it shows."""
    return popup.locator("body:not([data-state=working])").get_attribute("data-state")


@contextmanager
def playwright_session():
    find_chromium()
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright


@contextmanager
def chromium_with_extension(playwright, folder):
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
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
        )
        try:
            yield Browser(context)
        finally:
            context.close()
