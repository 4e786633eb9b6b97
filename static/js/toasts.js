import { byId } from "./dom.js";

const TOAST_MILLISECONDS = 7_000;
const MOST_TOASTS = 3;

export function toast(text, level) {
  const notice = document.createElement("p");
  notice.className = `notice ${level}`;
  notice.textContent = text;
  byId("toasts").append(notice);
  if (byId("toasts").childElementCount > MOST_TOASTS) byId("toasts").firstElementChild.remove();
  setTimeout(() => notice.remove(), TOAST_MILLISECONDS);
}
