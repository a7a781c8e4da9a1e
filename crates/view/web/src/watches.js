// The evaluator: expressions that are read again at every step.

import { ask } from "./api.js";
import { byId, element } from "./dom.js";

export class Watches {
  /** @type {string[]} */
  #texts = [];
  #where = { serial: 0, position: 0 };
  /** Replies may overtake each other; only the one to the latest question is shown. */
  #asked = 0;

  constructor() {
    const input = /** @type {HTMLInputElement} */ (byId("expression"));
    input.addEventListener("keydown", (event) => {
      if (event.key === "ArrowUp") input.value = this.#texts.at(-1) ?? "";
      const text = input.value.trim();
      if (event.key !== "Enter" || text === "") return;
      input.value = "";
      void this.#watch([...this.#texts.filter((other) => other !== text), text]).then(() =>
        input.scrollIntoView({ block: "nearest" }),
      );
    });
  }

  /**
   * @param {number} serial
   * @param {number} position
   */
  moveTo(serial, position) {
    this.#where = { serial, position };
    void this.#watch(this.#texts);
  }

  /** @param {string[]} texts */
  async #watch(texts) {
    this.#texts = texts;
    const question = ++this.#asked;
    const failed = (/** @type {Error} */ error) => texts.map(() => ({ text: error.message, isError: true }));
    const readings = texts.length === 0 ? [] : await ask("evaluate", { ...this.#where, texts }).catch(failed);
    if (question !== this.#asked) return;
    const lines = readings.map(({ text, isError }, index) => {
      const onclick = () => this.#watch(texts.toSpliced(index, 1));
      const remove = element("button", { className: "link", title: "Stop watching", onclick }, "×");
      return element(
        "li",
        {},
        element("code", {}, texts[index]),
        element("output", { className: isError ? "bad" : "" }, text),
        remove,
      );
    });
    byId("watches").replaceChildren(...lines);
  }
}
