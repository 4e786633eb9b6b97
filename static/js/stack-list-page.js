import { find } from "./find.js";
import { followRegions } from "./regions.js";

const PAUSE_IN_TYPING = 150;
const filter = find("#stack-filter", HTMLFormElement);
const followAgain = followRegions();
let timer = 0;

function chosenQuery() {
  const chosen = [...new FormData(filter)].filter(([, value]) => value);
  return new URLSearchParams(chosen.map(([name, value]) => [name, String(value)]));
}

function apply() {
  const query = chosenQuery();
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  followAgain();
}

// A filter may have been changed before this script arrived.
const loaded = new URLSearchParams(location.search);
if ([...chosenQuery()].some(([name, value]) => loaded.get(name) !== value)) apply();

filter.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(apply, PAUSE_IN_TYPING);
});
filter.addEventListener("submit", (event) => event.preventDefault());
