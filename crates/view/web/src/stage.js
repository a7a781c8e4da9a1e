// One instance, and the position in it that is shown.

import { byId, element, fillSection } from "./dom.js";
import { Picture } from "./picture.js";
import { momentAt, positionOf, stopIndex, timeAt } from "./position.js";
import { relationTable, variableLine } from "./tables.js";
import { drawTimeline, markStop } from "./timeline.js";

export class Stage {
  /** Called with the time after each step. */
  onStep = (/** @type {number} */ _time) => {};
  /** Called with the index of a transition or input that the user picks. */
  onChoose = (/** @type {number} */ _choice) => {};

  #source;
  #picture = new Picture();
  /** @type {Scene | null} */
  #scene = null;
  #position = 0;
  #tab = "";
  /** @type {string[]} One atom of each projected signature. */
  #projection = [];

  /** @param {import("./source.js").Source} source */
  constructor(source) {
    this.#source = source;
    byId("earlier").addEventListener("click", () => this.#go(this.#position - 1));
    byId("later").addEventListener("click", () => this.#go(this.#position + 1));
    document.addEventListener("keydown", ({ key, target, altKey }) => {
      if (altKey || target instanceof HTMLInputElement || target instanceof HTMLSelectElement) return;
      if (key === "ArrowLeft" || key === "ArrowRight") this.#go(this.#position + (key === "ArrowLeft" ? -1 : 1));
    });
  }

  /** The position as the server counts it. */
  get time() {
    return this.#scene ? timeAt(this.#scene, this.#position) : 0;
  }

  /**
   * @param {Scene | null} scene
   * @param {number} time
   */
  show(scene, time) {
    this.#scene = scene;
    for (const id of ["stage", "evaluator", "choices", "stack", "variables"]) byId(id).hidden = scene === null;
    if (scene === null) return this.#source.light([]);

    byId("time").hidden = scene.stops.length === 1 && scene.loopTo === null;
    drawTimeline(scene, (position) => this.#go(position));
    this.#showViolation(scene);
    this.#offerProjection(scene);
    const tabs = [scene.moments[0].chart && "Statechart", scene.frames[0].svg && "Graph", "Table"].filter(
      (tab) => typeof tab === "string",
    );
    if (!tabs.includes(this.#tab) || byId("tabs").children.length !== tabs.length) this.#tab = tabs[0];
    byId("tabs").replaceChildren(
      ...tabs.map((tab) => element("button", { role: "tab", onclick: () => this.#pickTab(tab) }, tab)),
    );
    this.#picture.fit();
    this.#go(positionOf(scene, time));
  }

  /** @param {Scene} scene */
  #showViolation(scene) {
    const { violated } = scene;
    byId("violated").hidden = violated === null;
    if (violated === null) return;
    const onclick = () => {
      this.#go(scene.stops.findLastIndex((stop) => stop.moment === violated.moment));
      this.#source.light([violated.place]);
    };
    byId("violated").replaceChildren(
      element("b", { className: "bad" }, "Violated: "),
      element("button", { className: "link", onclick }, violated.text),
    );
  }

  /** @param {Scene} scene */
  #offerProjection(scene) {
    this.#projection = [...scene.frames[0].projection];
    const pickers = scene.projected.map(({ name, atoms }, index) => {
      const picker = element("select", {}, ...atoms.map((atom) => element("option", { value: atom }, atom)));
      picker.addEventListener("change", () => {
        this.#projection[index] = picker.value;
        this.#go(this.#position);
      });
      return element("label", {}, `${name} `, picker);
    });
    byId("projection").replaceChildren(...pickers);
  }

  /** @param {string} tab */
  #pickTab(tab) {
    this.#tab = tab;
    this.#picture.fit();
    this.#go(this.#position);
  }

  /** @param {number} wanted */
  #go(wanted) {
    const scene = this.#scene;
    if (scene === null) return;
    this.#position = Math.max(0, scene.loopTo === null ? stopIndex(scene, wanted) : wanted);
    const index = stopIndex(scene, this.#position);
    const { moment, stack } = scene.stops[index];
    const before = momentAt(scene, Math.max(0, this.#position - 1));
    markStop(index);
    byId("earlier").toggleAttribute("disabled", this.#position === 0);
    byId("later").toggleAttribute("disabled", scene.loopTo === null && index === scene.stops.length - 1);
    this.#showValues(scene, moment, before);

    const calls = stack.filter((call) => call.name !== "").toReversed();
    fillSection(
      "stack",
      calls.length > 1 ? "Next step, and what it is part of" : "Next step",
      calls.map((call) => element("li", {}, this.#source.link(call))),
    );
    const variables = scene.rows.filter((row) => row.isVariable).flatMap((row) => variableLine(row, moment, before));
    const lap = this.#position === index ? "" : `, position ${this.#position}`;
    const remark = scene.moments[moment].remark;
    fillSection("variables", `State ${moment}${lap}${remark ? `: ${remark}` : ""}`, variables);
    this.#offerChoices(scene.moments[moment].choices);
    this.#source.light([stack.length === 0 ? scene.violated?.place : calls[0]?.place]);
    this.onStep(this.time);
  }

  /**
   * @param {Scene} scene
   * @param {number} moment
   * @param {number} before
   */
  #showValues(scene, moment, before) {
    for (const tab of byId("tabs").children) tab.ariaSelected = String(tab.textContent === this.#tab);
    const isChosen = (/** @type {Frame} */ frame) =>
      frame.projection.every((atom, index) => atom === this.#projection[index]);
    const graph = scene.frames.find((frame) => frame.moment === moment && isChosen(frame))?.svg ?? null;
    this.#picture.show({ Graph: graph, Statechart: scene.moments[moment].chart }[this.#tab] ?? null);
    byId("tables").hidden = this.#tab !== "Table";
    byId("tables").replaceChildren(
      ...(this.#tab === "Table" ? scene.rows.flatMap((row) => relationTable(row, moment, before)) : []),
    );
  }

  /** @param {Choice[]} choices */
  #offerChoices(choices) {
    const group = (/** @type {string} */ title, /** @type {boolean} */ isInput) => {
      const buttons = choices.flatMap((choice, index) =>
        choice.isInput === isInput ? [element("button", { onclick: () => this.onChoose(index) }, choice.name)] : [],
      );
      return buttons.length === 0 ? [] : [element("h3", {}, title), ...buttons];
    };
    byId("choices").hidden = choices.length === 0;
    byId("choices").replaceChildren(
      ...group("Take an enabled transition", false),
      ...group("Give another input", true),
    );
  }
}
