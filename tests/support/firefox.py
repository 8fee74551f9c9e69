"""Real Firefox with the extension loaded, behind the same few methods as the Chromium of `browser.py`."""

import json
import shutil
import socket
import uuid
from contextlib import contextmanager, suppress

import pytest

from tests.support.browser import TAB_IDS, WATCH_REAL_POPUP, close_other_tabs, state_of
from tests.support.waiting import eventually

_CLICK_BUTTON = """
const {ExtensionParent} = ChromeUtils.importESModule("resource://gre/modules/ExtensionParent.sys.mjs");
const {extension} = WebExtensionPolicy.getByID(arguments[0]);
const action = ExtensionParent.apiManager.global.browserActionFor(extension);
return Promise.resolve(action.triggerAction(window)).then(() => null);
"""
_HAS_ACTIVE_TAB = """
const {tabManager} = WebExtensionPolicy.getByID(arguments[0]).extension;
return tabManager.hasActiveTabPermission(gBrowser.selectedTab);
"""
_CLOSE_PANELS = "for (const panel of document.querySelectorAll('panel')) panel.hidePopup?.();"
# Behind the current tab, which the popup's page then takes for its own.
_OPEN_BEHIND = """
const triggeringPrincipal = Services.scriptSecurityManager.getSystemPrincipal();
window.openedBehind = gBrowser.addTab(arguments[0], {triggeringPrincipal, index: gBrowser.tabs.length});
"""
_HAS_LOADED = "return window.openedBehind.label === 'Skimhound' && !window.openedBehind.hasAttribute('busy');"
_ANSWER_PROMPT = """
const prompt = PopupNotifications.getNotification("addon-webext-permissions", gBrowser.selectedBrowser);
if (!prompt) return false;
(arguments[0] ? prompt.mainAction : prompt.secondaryActions[0]).callback({});
prompt.remove();
return true;
"""
_WATCHED_CATEGORY = "return gBrowser.tabs.map(({label}) => label.split('Popup: ')[1]).find(Boolean);"


class Tab:
    """The part of Playwright's Page that the tests use. Each call brings the tab to the front."""

    def __init__(self, driver, handle):
        self._driver = driver
        self.handle = handle

    def _enter(self):
        self._driver.switch_to.window(self.handle)
        return self._driver

    def bring_to_front(self):
        self._enter()

    def evaluate(self, function, argument=None):
        return self._enter().execute_script(f"return ({function})(arguments[0])", argument)

    def inner_text(self, selector):
        return self.evaluate("s => document.querySelector(s).innerText", selector)

    def click(self, selector):
        from selenium.common import StaleElementReferenceException

        def has_clicked():
            with suppress(StaleElementReferenceException):  # A list was redrawn meanwhile.
                self._visible(selector).click()
                return True
            return False

        eventually(has_clicked)

    def fill(self, selector, text):
        field = self._visible(selector)
        field.clear()
        field.send_keys(text)

    def close(self):
        self._enter().close()

    def _visible(self, selector):
        eventually(lambda: self.evaluate("s => document.querySelector(s)?.checkVisibility()", selector))
        return self._enter().find_element("css selector", selector)


class Firefox:
    def __init__(self, driver, addon_id, origin):
        self._driver = driver
        self._addon_id = addon_id
        self._origin = origin
        self._first = Tab(driver, driver.current_window_handle)
        self._own_page = self._open_behind("/popup/popup.html")
        self._own_tabs = self.evaluate(TAB_IDS)

    def open(self, url):
        self._first.bring_to_front()
        self._driver.switch_to.new_window("tab")
        self._driver.get(url)
        return Tab(self._driver, self._driver.current_window_handle)

    def popup_for(self, tab):
        """The toolbar button grants activeTab. Selenium cannot reach the real popup, so this is a tab."""
        tab.bring_to_front()
        eventually(self._click_button)
        self._in_chrome(_CLOSE_PANELS)
        return self._open_behind("/popup/popup.html")

    def real_popup_category(self, tab):
        self.evaluate(WATCH_REAL_POPUP)
        tab.bring_to_front()
        self._in_chrome(_CLOSE_PANELS)
        self._click_button()
        category = eventually(lambda: self._in_chrome(_WATCHED_CATEGORY))
        self._in_chrome(_CLOSE_PANELS)
        return category

    def evaluate(self, function, argument=None):
        return self._own_page.evaluate(function, argument)

    def answer_prompt(self, allow):
        eventually(lambda: self._in_chrome(_ANSWER_PROMPT, allow))

    def close_tabs(self):
        close_other_tabs(self, self._own_tabs)

    def _click_button(self):
        """False if the click only closed an earlier popup, which was slow to open."""
        self._in_chrome(_CLICK_BUTTON, self._addon_id)
        return self._in_chrome(_HAS_ACTIVE_TAB, self._addon_id)

    def _open_behind(self, path):
        before = set(self._driver.window_handles)
        self._in_chrome(_OPEN_BEHIND, self._origin + path)
        [handle] = eventually(lambda: set(self._driver.window_handles) - before)
        eventually(lambda: self._in_chrome(_HAS_LOADED))
        page = Tab(self._driver, handle)
        state_of(page)
        return page

    def _in_chrome(self, script, *arguments):
        with self._driver.context("chrome"):
            return self._driver.execute_script(script, *arguments)


@contextmanager
def firefox_with_extension(folder, prompts=False):
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = _find("firefox-esr", "firefox")
    options.add_argument("-headless")
    service = webdriver.FirefoxService(_find("geckodriver"), service_args=["--allow-system-access"])
    addon_id = json.loads((folder / "manifest.json").read_bytes())["browser_specific_settings"]["gecko"]["id"]
    host = str(uuid.uuid4())
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        preferences = {
            "extensions.webextensions.uuids": json.dumps({addon_id: host}),
            # The extension must still ask in a click, but without prompts the answer is yes.
            "extensions.webextOptionalPermissionPrompts": prompts,
            "security.notification_enable_delay": 0,
            # The browser's own background requests must not leave the machine. Loopback bypasses a proxy.
            "network.proxy.type": 1,
            "network.proxy.socks": "127.0.0.1",
            "network.proxy.socks_port": dead_end.getsockname()[1],
            "network.proxy.socks5_remote_dns": True,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
        }
        for name, value in preferences.items():
            options.set_preference(name, value)
        with webdriver.Firefox(options, service) as driver:
            driver.install_addon(str(folder), temporary=True)
            yield Firefox(driver, addon_id, f"moz-extension://{host}")


def _find(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    pytest.skip(f"cannot drive Firefox: {' or '.join(names)} is not on PATH")
