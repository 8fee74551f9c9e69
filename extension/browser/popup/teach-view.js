import { readNote } from "../settings.js";
import { isWebUrl } from "../tabs.js";
import { ask, askingForNewest } from "./ask.js";
import { failureLine } from "./failure-view.js";
import { counted, element, onSubmit, say, setShown, setText } from "./view.js";

const CANNOT_TEACH = "This server runs a model of your own. To teach, start it without --model.";

export async function setUpTeaching(tab, reclassify) {
  const askForLessons = askingForNewest("listLessons");
  let isBusy = false;

  /** Changes the lessons, then shows what follows from it. */
  async function change(action, options) {
    if (isBusy) return;
    isBusy = true;
    showQuestion(false);
    say("teach-status", action === "teach" ? "Learning…" : "One moment…");
    try {
      await ask(action, options);
      if (action === "teach") element("teach-form").reset();
      const [latest] = await Promise.all([readNote("lessonChange"), reclassify(), refresh()]);
      showLatest(latest);
      // The button that was pressed may be gone.
      if (!document.activeElement.checkVisibility() || document.activeElement === document.body) {
        element(element("undo-lesson").hidden ? "open-teach" : "undo-lesson").focus();
      }
    } catch (error) {
      say("teach-status", failureLine(error));
    }
    isBusy = false;
  }

  function showLatest({ words, id, undo }) {
    say("teach-status", words);
    setShown("undo-lesson", Boolean(id ?? undo), "open-teach");
  }

  async function refresh() {
    const { categories, canTeach, lessons } = await askForLessons();
    element("categories").replaceChildren(...categories.map((name) => new Option(name, name)));
    element("lesson-category").disabled = element("save-lesson").disabled = !canTeach;
    if (!canTeach) say("teach-status", CANNOT_TEACH);
    const groups = [...Map.groupBy(lessons, ({ category }) => category)];
    element("lessons").replaceChildren(...groups.map((group) => categoryItem(...group, (which) => change("forgetLessons", which))));
    element("lessons-part").hidden = lessons.length === 0;
    element("no-lessons").hidden = lessons.length > 0 || element("teach-form").checkVisibility();
    setText("lessons-heading", counted(lessons.length, "lesson"));
  }

  element("open-teach").addEventListener("click", () => {
    showQuestion(false);
    refresh().catch((error) => say("teach-status", failureLine(error)));
  });
  onSubmit("teach-form", () => change("teach", { tabId: tab.id, category: element("lesson-category").value.trim() }));
  element("undo-lesson").addEventListener("click", () => change("undoLessonChange"));
  element("forget-all").addEventListener("click", () => showQuestion(true));
  element("keep-all").addEventListener("click", () => showQuestion(false));
  element("really-forget-all").addEventListener("click", () => change("forgetLessons", { all: true }));

  const latest = await readNote("lessonChange");
  // A popup that opens later offers to undo a deletion. A new lesson is in the list, and may be on another page.
  if (latest?.undo) showLatest(latest);
}

/** "Keep them" gets the focus, and takes the place of the button that asked. */
function showQuestion(isAsked) {
  const hadFocus = element("forget-question").contains(document.activeElement);
  element("forget-question").hidden = !isAsked;
  element("forget-all").hidden = isAsked;
  if (isAsked || hadFocus) element(isAsked ? "keep-all" : "forget-all").focus();
}

function categoryItem(category, lessons, forget) {
  const item = element("taught-category").content.cloneNode(true);
  const button = item.querySelector("button");
  item.querySelector(".name").textContent = category;
  button.setAttribute("aria-label", `Delete the category ${category}, with its ${counted(lessons.length, "lesson")}`);
  button.addEventListener("click", () => forget({ category }));
  item.querySelector("ul").append(...lessons.map((lesson) => lessonItem(lesson, forget)));
  return item;
}

function lessonItem({ id, title, url }, forget) {
  const item = element("lesson").content.cloneNode(true);
  const [link, button] = item.querySelectorAll("a, button");
  link.textContent = link.title = title || url;
  if (isWebUrl(url)) link.href = url;
  button.setAttribute("aria-label", `Delete the lesson ${link.textContent}`);
  button.addEventListener("click", () => forget({ id }));
  return item;
}
