// The server stamps every time, so its clock is the one to compare them with.
const arrived = performance.timeOrigin + performance.getEntriesByType("navigation")[0].responseStart;
const skew = Date.parse(document.documentElement.dataset.now) - arrived;

export const now = () => Date.now() + skew;

export function duration(milliseconds) {
  const seconds = Math.max(0, milliseconds / 1000);
  const whole = Math.floor(seconds);
  if (whole < 10) return `${seconds.toFixed(1)} s`;
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor(whole / 60) % 60}m`;
}

export function elapsed({ started_at, finished_at }) {
  if (!started_at) return "";
  return duration((finished_at ? Date.parse(finished_at) : now()) - Date.parse(started_at));
}

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});

export function drawTime(element, moment) {
  const date = new Date(moment);
  const isToday = date.toDateString() === new Date(now()).toDateString();
  element.dateTime = element.title = moment;
  element.textContent = (isToday ? clock : calendar).format(date);
}
