"""The extension's manifest as each browser wants it."""

import json
from typing import Any, Literal

Browser = Literal["chrome", "edge", "firefox"]


def manifest_for(browser: Browser, common: bytes) -> bytes:
    manifest: dict[str, Any] = json.loads(common)
    if browser == "firefox":
        del manifest["background"]["service_worker"], manifest["minimum_chrome_version"]
        # Firefox lets no script into its PDF viewer, so the extension itself must load a tab's PDF.
        manifest["content_security_policy"]["extension_pages"] += " http: https:"
    else:
        del manifest["background"]["scripts"], manifest["browser_specific_settings"]
    return json.dumps(manifest, indent=2).encode() + b"\n"
