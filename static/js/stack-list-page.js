import { find } from "./find.js";
import { followRegions } from "./regions.js";

const PAUSE_IN_TYPING = 150;
const filter = find("#stack-filter", HTMLFormElement);
const followAgain = followRegions();
let timer = 0;

function apply() {
  const chosen = [...new FormData(filter)].filter(([, value]) => value);
  const query = new URLSearchParams(chosen.map(([name, value]) => [name, String(value)]));
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  followAgain();
}

filter.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(apply, PAUSE_IN_TYPING);
});
filter.addEventListener("submit", (event) => event.preventDefault());
