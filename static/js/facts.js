// What a page fetches about one resource, since the feed would be too heavy with it.

const PAUSE = 300;
const LONGEST_PAUSE = 5_000;
const UNAVAILABLE = 503;
/** However slow an answer is to make, one page keeps the server busy for only a part of the time. */
const REST_PER_WORK = 4;

export class Facts {
  #version = null;
  #address = null;
  #answer = null;
  #isFetching = false;

  /** `redraw` is called when an answer arrives. */
  constructor(redraw) {
    this.redraw = redraw;
  }

  /** The latest answer about the resource with this link. A new `version` asks for another. */
  of(link, version, page = "facts/") {
    const address = link + page;
    if (address !== this.#address) [this.#address, this.#version, this.#answer] = [address, null, null];
    if (version !== this.#version && !this.#isFetching) this.#fetch(address, version);
    return this.#answer;
  }

  async #fetch(address, version) {
    const began = performance.now();
    this.#isFetching = true;
    try {
      const response = await fetch(address);
      const answer = response.ok ? await response.json() : null;
      const isFinal = address === this.#address && response.status !== UNAVAILABLE;
      if (isFinal) [this.#version, this.#answer] = [version, answer];
    } catch {
      // The connection is lost, which the page says already. The next drawing asks again.
    }
    this.redraw();
    const rest = Math.min(REST_PER_WORK * (performance.now() - began), LONGEST_PAUSE);
    setTimeout(() => {
      this.#isFetching = false;
      this.redraw();
    }, Math.max(PAUSE, rest));
  }
}
