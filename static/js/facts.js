// What a page fetches about one resource, since the feed would be too heavy with it.

const PAUSE = 300;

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
  of(link, version, query = {}) {
    const address = `${link}facts/?${new URLSearchParams(query)}`;
    if (address !== this.#address) [this.#address, this.#version, this.#answer] = [address, null, null];
    if (version !== this.#version && !this.#isFetching) this.#fetch(address, version);
    return this.#answer;
  }

  async #fetch(address, version) {
    this.#isFetching = true;
    try {
      const response = await fetch(address);
      const answer = response.ok ? await response.json() : null;
      if (address === this.#address) [this.#version, this.#answer] = [version, answer];
    } catch {
      // The connection is lost, which the page says already. The next drawing asks again.
    }
    this.redraw();
    setTimeout(() => {
      this.#isFetching = false;
      this.redraw();
    }, PAUSE);
  }
}
