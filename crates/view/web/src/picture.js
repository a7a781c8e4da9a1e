// The area that shows a graph or statechart, and its zoom.

import { byId } from "./dom.js";

/** A small picture is enlarged this much at most. */
const LARGEST_FIT = 1.5;

export class Picture {
  #area = byId("picture");
  /** @type {{ x: number, y: number, scale: number } | null} Where the user has put it; null to fit it. */
  #view = null;

  constructor() {
    this.#area.addEventListener("wheel", (event) => this.#zoom(event), { passive: false });
    this.#area.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1) return;
      const { x, y, scale } = this.#current();
      this.#move({ x: x + event.movementX, y: y + event.movementY, scale });
    });
    this.#area.addEventListener("dblclick", () => this.fit());
    new ResizeObserver(() => this.#move(this.#view)).observe(this.#area);
  }

  /** @param {string | null} svg Drawn by the server, which escapes the user's text. */
  show(svg) {
    this.#area.hidden = svg === null;
    this.#area.replaceChildren(
      svg === null ? "" : new DOMParser().parseFromString(svg, "image/svg+xml").documentElement,
    );
    this.#move(this.#view);
  }

  fit() {
    this.#move(null);
  }

  #current() {
    const svg = this.#area.querySelector("svg");
    const [width, height] = ["width", "height"].map((side) => Number(svg?.getAttribute(side) ?? 1));
    const { clientWidth, clientHeight } = this.#area;
    const scale = Math.min(LARGEST_FIT, clientWidth / width, clientHeight / height);
    return this.#view ?? { x: (clientWidth - width * scale) / 2, y: (clientHeight - height * scale) / 2, scale };
  }

  /** @param {{ x: number, y: number, scale: number } | null} view */
  #move(view) {
    this.#view = view;
    const { x, y, scale } = this.#current();
    this.#area.querySelector("svg")?.style.setProperty("transform", `translate(${x}px, ${y}px) scale(${scale})`);
  }

  /** @param {WheelEvent} event */
  #zoom(event) {
    event.preventDefault();
    const { x, y, scale } = this.#current();
    const { left, top } = this.#area.getBoundingClientRect();
    const factor = Math.exp(-event.deltaY / 600);
    const [pivotX, pivotY] = [event.clientX - left, event.clientY - top];
    this.#move({ x: pivotX + (x - pivotX) * factor, y: pivotY + (y - pivotY) * factor, scale: scale * factor });
  }
}
