// The model's text, with some places lit.

import { byId, element } from "./dom.js";

export class Source {
  #picker = /** @type {HTMLSelectElement} */ (byId("file"));
  /** @type {SourceFile[]} */
  #files = [];
  /** @type {Place[]} */
  #places = [];

  constructor() {
    this.#picker.addEventListener("change", () => this.#render(undefined));
  }

  /** @param {SourceFile[]} files */
  load(files) {
    this.#files = files;
    this.#picker.replaceChildren(...files.map((file) => element("option", { value: String(file.id) }, file.path)));
    this.light([]);
  }

  /**
   * Lights the places, and scrolls to one.
   * @param {(Place | null | undefined)[]} places
   */
  light(places, focus = places[0]) {
    this.#places = places
      .filter((place) => place !== null && place !== undefined)
      .toSorted((a, b) => a.start - b.start);
    if (focus) this.#picker.value = String(focus.file);
    this.#render(focus);
  }

  /**
   * The remark's text, which lights its place when it is clicked.
   * @param {Remark} remark
   * @param {(Place | null)[]} together
   */
  link({ text, place }, together = [place]) {
    const line = place ? [" ", element("small", {}, `line\u00a0${place.line}`)] : [];
    return element(
      "button",
      { className: "link", disabled: !place, onclick: () => this.light(together, place) },
      text,
      ...line,
    );
  }

  /** @param {Place | null | undefined} focus */
  #render(focus) {
    const file = this.#files.find(({ id }) => String(id) === this.#picker.value);
    const text = file?.text ?? "";
    const code = element("pre", {});
    let done = 0;
    /** @type {HTMLElement | undefined} */
    let target;
    for (const place of this.#places.filter((it) => it.file === file?.id)) {
      if (place.start < done) continue;
      const mark = element("mark", {}, text.slice(place.start, place.end));
      code.append(text.slice(done, place.start), mark);
      if (place === focus) target = mark;
      done = place.end;
    }
    code.append(text.slice(done));
    const numbers = text.split("\n").map((_, index) => index + 1);
    const area = byId("source");
    area.replaceChildren(element("pre", {}, numbers.join("\n")), code);
    const offset = target ? target.offsetTop - area.scrollTop : 0;
    if (offset < 0 || offset > area.clientHeight - 60) area.scrollTop += offset - area.clientHeight / 3;
  }
}
