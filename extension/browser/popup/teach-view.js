import { isWebUrl } from "../tabs.js";
import { ask, askingForNewest } from "./ask.js";
import { failureLine } from "./failure-view.js";
import { counted, element, onSubmit, say, setShown, setText } from "./view.js";

const CANNOT_TEACH = "This server runs a model of your own. To teach, start it without --model.";

export function setUpTeaching(tab, reclassify) {
  const askForLessons = askingForNewest("listLessons");
  let latest = null;
  let isBusy = false;
  let isSure = false;

  /** Runs a change to the lessons, then shows what follows from it. `work` gives the words for the status. */
  async function change(work) {
    if (isBusy) return;
    isBusy = true;
    withdrawQuestion();
    try {
      const outcome = await work();
      await Promise.all([reclassify(), refresh()]);
      say("teach-status", outcome);
    } catch (error) {
      say("teach-status", failureLine(error));
    }
    setShown("undo-lesson", latest !== null, "open-teach");
    isBusy = false;
  }

  const forget = (lesson) =>
    change(async () => {
      await ask("forgetLesson", { id: lesson.id });
      if (lesson.id === latest?.id) latest = null;
      element("open-teach").focus();
      return "The lesson is deleted.";
    });

  async function refresh() {
    const { categories, canTeach, lessons } = await askForLessons();
    element("categories").replaceChildren(...categories.map((name) => new Option(name, name)));
    element("lesson-category").disabled = element("save-lesson").disabled = !canTeach;
    if (!canTeach) say("teach-status", CANNOT_TEACH);
    element("lessons").replaceChildren(...lessons.map((lesson) => lessonItem(lesson, forget)));
    element("lessons-part").hidden = lessons.length === 0;
    element("no-lessons").hidden = lessons.length > 0 || element("teach-form").checkVisibility();
    setText("lessons-heading", counted(lessons.length, "lesson"));
  }

  function withdrawQuestion() {
    setText("forget-all", "Delete all");
    isSure = false;
  }

  element("open-teach").addEventListener("click", () => {
    withdrawQuestion();
    refresh().catch((error) => say("teach-status", failureLine(error)));
  });
  onSubmit("teach-form", () =>
    change(async () => {
      say("teach-status", "Learning…");
      latest = await ask("teach", { tabId: tab.id, category: element("lesson-category").value.trim() });
      element("teach-form").reset();
      return `Learnt as ${latest.category}.`;
    }),
  );
  element("undo-lesson").addEventListener("click", () => forget(latest));
  element("forget-all").addEventListener("click", () => {
    if (!isSure) {
      isSure = true;
      setText("forget-all", "Really delete all? This cannot be undone.");
      return;
    }
    change(async () => {
      await ask("forgetAllLessons");
      latest = null;
      element("open-teach").focus();
      return "All lessons are deleted.";
    });
  });
}

function lessonItem(lesson, forget) {
  const item = element("lesson").content.cloneNode(true);
  const [link, button] = item.querySelectorAll("a, button");
  link.textContent = link.title = lesson.title || lesson.url;
  if (isWebUrl(lesson.url)) link.href = lesson.url;
  item.querySelector(".category").textContent = lesson.category;
  button.setAttribute("aria-label", `Delete the lesson ${link.textContent}`);
  button.addEventListener("click", () => forget(lesson));
  return item;
}
