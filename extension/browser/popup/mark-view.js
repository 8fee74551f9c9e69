import { ask } from "./ask.js";
import { failureLine } from "./failure-view.js";
import { counted, element, redraw, say, setText } from "./view.js";

const MARKS = ["wanted", "unwanted"];

let sightings = [];
let isBusy = false;
let onMarked;

const chosen = () => sightings[element("mark-crawl").selectedIndex];

/** `listener` is called when a mark may have changed a crawl's finds. */
export function setUpMarking(listener) {
  onMarked = listener;
  element("mark-crawl").addEventListener("change", () => {
    say("mark-status", "");
    showMark();
  });
  for (const mark of MARKS) element(mark).addEventListener("click", () => isBusy || toggle(mark));
}

/** `seen` is null if it is not known which crawls have seen the page. */
export function showSightings(seen) {
  if (isBusy) return;
  const before = chosen()?.crawl;
  sightings = seen ?? [];
  const crawls = sightings.length > 1 ? `${sightings.length} crawls have` : `${sightings.length ? "A" : "No"} crawl has`;
  setText("seen", seen && `${crawls} seen this page.`);
  const names = sightings.map(({ crawl, label }) => [label ?? crawl, crawl]);
  redraw("mark-crawl", names, () => names.map(([label, crawl]) => new Option(label, crawl, false, crawl === before)), "mark-crawl");
  element("marking").hidden = !sightings.length;
  if (sightings.length) showMark();
}

function showMark() {
  const { crawl, mark } = chosen();
  element("mark-crawl").title = crawl;
  for (const id of MARKS) element(id).setAttribute("aria-pressed", id === mark);
}

async function toggle(pressed) {
  const sighting = chosen();
  const mark = sighting.mark === pressed ? null : pressed;
  isBusy = true;
  say("mark-status", "Revising the topic…");
  try {
    const { gained, lost } = await ask("markPage", { crawl: sighting.crawl, url: sighting.url, mark });
    sighting.mark = mark;
    const effect = `${counted(gained.length, "find")} gained, ${lost.length.toLocaleString("en")} lost.`;
    say("mark-status", `${mark ? `Marked as ${mark}` : "Mark cleared"}.\n${effect}`);
    showMark();
    onMarked();
  } catch (error) {
    say("mark-status", failureLine(error));
  }
  isBusy = false;
}
