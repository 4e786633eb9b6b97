// Keeps a websocket to the server, and shows whether there is one.

import { byId } from "./dom.js";

const ACCESS_ENDED = 4403;
const LONGEST_SILENCE = 12_000; // the server speaks every four seconds, news or not
const FIRST_RETRY = 250;
const LONGEST_RETRY = 4_000;

/** Gives `receive` the page's snapshot and then each message. `query` says where to resume. */
export function follow(receive, query = () => "") {
  let socket, timer;
  let retry = FIRST_RETRY;

  function after(milliseconds, action) {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  }

  function hangUp() {
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    socket.close();
  }

  function lose() {
    hangUp();
    show(false);
    after(retry, connect);
    retry = Math.min(retry * 2, LONGEST_RETRY);
  }

  function connect() {
    const pieces = []; // of a long message
    hangUp();
    socket = new WebSocket(location.origin.replace("http", "ws") + byId("live").dataset.path + query());
    socket.onclose = ({ code }) => (code === ACCESS_ENDED ? location.reload() : lose());
    socket.onmessage = ({ data }) => {
      after(LONGEST_SILENCE, lose);
      pieces.push(data);
      if (!data.endsWith("\n")) return;
      const message = JSON.parse(pieces.splice(0).join(""));
      if (Object.keys(message).length) receive(message);
      retry = FIRST_RETRY;
      show(true);
    };
    after(LONGEST_SILENCE, lose);
  }

  receive(JSON.parse(byId("snapshot").textContent));
  addEventListener("offline", lose);
  addEventListener("online", connect);
  connect();
  return connect;
}

function show(isLive) {
  document.body.classList.toggle("is-live", isLive);
  document.body.classList.toggle("is-offline", !isLive);
  byId("live").textContent = isLive ? "Live" : "Offline";
  byId("offline").hidden = isLive;
}
