// Lessons: pages whose category the user has given. The server keeps them.
//
// The note `lessonChange` holds the latest change, so that a later popup can still undo it: {words, id} or {words, undo}.

import { call } from "../server.js";
import { readNote, writeNote } from "../settings.js";
import { readTab } from "../tabs.js";
import { refreshBadges } from "./badge.js";

const pathOf = (id) => `/v1/lessons/${encodeURIComponent(id)}`;

export async function teach({ tabId, category }) {
  const { lesson } = (await change("POST", "/v1/lessons", { ...(await readTab(tabId)), category })).body;
  await writeNote("lessonChange", { words: `Learnt as ${lesson.category}.`, id: lesson.id });
}

export async function listLessons() {
  const [known, taught] = await Promise.all([call("GET", "/v1/categories"), call("GET", "/v1/lessons")]);
  return { categories: known.body.categories, canTeach: known.body.can_teach, lessons: taught.body.lessons };
}

/** One lesson by its `id`, those of a `category`, or with `all` every one. */
export async function forgetLessons({ id, category, all }) {
  const path = all ? "/v1/lessons" : id ? pathOf(id) : `/v1/categories?${new URLSearchParams({ name: category })}`;
  const { headers } = await change("DELETE", path);
  const words = all ? "All lessons are deleted." : id ? "The lesson is deleted." : `The lessons on ${category} are deleted.`;
  await writeNote("lessonChange", { words, undo: headers.get("Skimhound-Undo") });
}

export async function undoLessonChange() {
  const { id, undo } = await readNote("lessonChange");
  try {
    await (id ? change("DELETE", pathOf(id)) : change("POST", "/v1/lessons/undo", { undo }));
  } catch (error) {
    if (error.kind !== "missing") throw error;
    return writeNote("lessonChange", { words: error.message });
  }
  await writeNote("lessonChange", { words: id ? "The lesson is deleted." : "What was deleted is back." });
}

async function change(method, path, payload) {
  const answer = await call(method, path, payload);
  refreshBadges();
  return answer;
}
