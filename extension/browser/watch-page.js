/**
 * Sends one message, `tabChanged`, when the page next changes, or after `latestMs` at the latest. Whoever cares
 * reads the page again, and calls this again. So nothing stays behind in a tab that nobody is watching.
 * It runs inside the tab, so it can use nothing from outside its own body.
 */
export function watchPage(latestMs) {
  // A page that never rests, as one with a clock, is read less and less often.
  const [LEAST_MS, MOST_MS] = [300, 3000];
  const watch = (globalThis.skimhoundWatch ??= { delay: LEAST_MS, toldAt: 0 });
  clearTimeout(watch.deadline);
  if (latestMs) watch.deadline = setTimeout(tell, latestMs);
  if (watch.observer) return;

  function tell() {
    if (document.hidden) return document.addEventListener("visibilitychange", tell, { once: true });
    clearTimeout(watch.deadline);
    clearTimeout(watch.timer);
    watch.observer?.disconnect();
    Object.assign(watch, { observer: null, toldAt: Date.now() });
    chrome.runtime?.sendMessage({ action: "tabChanged" }).catch(() => {});
  }

  watch.observer = new MutationObserver(() => {
    watch.observer.disconnect();
    const isRestless = watch.href === location.href && Date.now() - watch.toldAt < MOST_MS / 2;
    Object.assign(watch, { href: location.href, delay: isRestless ? Math.min(1.5 * watch.delay, MOST_MS) : LEAST_MS });
    watch.timer = setTimeout(tell, watch.delay);
  });
  const changes = { subtree: true, childList: true, characterData: true, attributeFilter: ["aria-hidden", "class", "hidden", "open", "style"] };
  for (const roots = [document]; roots.length > 0; ) {
    const root = roots.pop();
    watch.observer.observe(root, changes);
    for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot instanceof ShadowRoot) roots.push(shadowRoot);
  }
}
