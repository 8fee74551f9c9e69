// Lessons: pages whose category the user has given. The server keeps them.

import { call } from "../server.js";
import { readTab } from "../tabs.js";
import { refreshBadges } from "./badge.js";

/** Gives the new lesson. */
export async function teach({ tabId, category }) {
  return (await change("POST", "/v1/lessons", { ...(await readTab(tabId)), category })).lesson;
}

export async function listLessons() {
  const [known, taught] = await Promise.all([call("GET", "/v1/categories"), call("GET", "/v1/lessons")]);
  return { categories: known.body.categories, canTeach: known.body.can_teach, lessons: taught.body.lessons };
}

export const forgetLesson = ({ id }) => change("DELETE", `/v1/lessons/${encodeURIComponent(id)}`);
export const forgetAllLessons = () => change("DELETE", "/v1/lessons");

async function change(method, path, payload) {
  const { body } = await call(method, path, payload);
  refreshBadges();
  return body;
}
