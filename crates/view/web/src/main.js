// The commands, their answers and the moves between instances; or, in a saved page, its one instance.

import { ask } from "./api.js";
import { byId, element } from "./dom.js";
import { Source } from "./source.js";
import { Stage } from "./stage.js";
import { Watches } from "./watches.js";

const POLL_MILLISECONDS = 250;

class Session {
  #source = new Source();
  #stage = new Stage(this.#source);
  /** @type {Model} */
  #model = { version: 0, files: [], commands: [], diagnostics: [] };
  /** The command that was last chosen, by index and name. */
  #chosen = { index: 0, name: "" };
  #serial = 0;
  /** @type {{ started: number, said: string } | null} The search under way. A later one replaces it. */
  #search = null;

  constructor() {
    const watches = new Watches();
    this.#stage.onStep = (time) => watches.moveTo(this.#serial, time);
    this.#stage.onChoose = (choice) => this.#explore({ move: "choose", position: this.#stage.time, choice });
    for (const move of /** @type {const} */ (["next", "configuration", "initial", "back"])) {
      byId(move).addEventListener("click", () => this.#explore({ move }));
    }
    byId("fork").addEventListener("click", () => this.#explore({ move: "fork", position: this.#stage.time }));
    byId("cancel").addEventListener("click", () => ask("cancel", {}));
    byId("explain").addEventListener("click", () =>
      this.#attempt(ask("remarks", { serial: this.#serial, core: true }), (it) => this.#remark(it)),
    );
    const theme = /** @type {HTMLInputElement} */ (byId("theme"));
    theme.addEventListener("change", async () => this.#restyle({ theme: await theme.files?.[0]?.text() }));
  }

  /** Follows the file and the search for as long as the server is there. */
  async poll() {
    try {
      const { version, states } = await ask("status", {});
      if (version !== this.#model.version) this.#load(await ask("model", {}));
      if (this.#search) {
        const seconds = ((performance.now() - this.#search.started) / 1000).toFixed(1);
        byId("verdict").textContent = `${states > 1 ? `trying ${states} states` : "solving"}, ${seconds} s`;
      }
      setTimeout(() => this.poll(), POLL_MILLISECONDS);
    } catch (error) {
      tell(error);
    }
  }

  /** @param {Model} model */
  #load(model) {
    this.#model = model;
    this.#source.load(model.files);
    const buttons = model.commands.map((name, index) =>
      element("button", { onclick: () => this.#solve(index) }, name, element("small", {})),
    );
    byId("commands").replaceChildren(...buttons);
    const problems = model.diagnostics.map((it) =>
      element("li", { className: it.isError ? "bad" : "doubtful" }, this.#source.link(it)),
    );
    byId("diagnostics").replaceChildren(...problems);
    if (model.commands.length > 0) {
      const { index, name } = this.#chosen;
      return this.#solve(model.commands[index] === name ? index : Math.max(0, model.commands.indexOf(name)));
    }
    void ask("cancel", {});
    this.#clear("The model has errors");
    this.#source.light(model.diagnostics.filter((it) => it.isError).map((it) => it.place));
  }

  /** @param {string} heading */
  #clear(heading) {
    this.#endSearch();
    this.#serial = 0;
    byId("heading").textContent = heading;
    Object.assign(byId("verdict"), { textContent: "", className: "" });
    byId("remarks").replaceChildren();
    for (const id of ["moves", "explain", "message"]) byId(id).hidden = true;
    this.#stage.show(null, 0);
  }

  /** @param {number} index */
  #solve(index) {
    const { version, commands } = this.#model;
    const buttons = [...byId("commands").children];
    this.#chosen = { index, name: commands[index] };
    for (const button of buttons) button.ariaCurrent = String(button === buttons[index]);
    this.#clear(commands[index]);
    void this.#attempt(ask("solve", { version, command: index }), async (solved) => {
      for (const label of [byId("verdict"), buttons[index].lastElementChild]) {
        Object.assign(label ?? {}, { textContent: solved.words, className: solved.mood });
      }
      byId("explain").hidden = !solved.isUnsat;
      this.#show(solved);
      const remarks = await ask("remarks", { serial: solved.serial, core: false }).catch(() => null);
      if (remarks && this.#serial === solved.serial) this.#remark(remarks);
    });
  }

  /** @param {Way} way */
  #explore(way) {
    void this.#attempt(ask("explore", { serial: this.#serial, way }), (shown) => this.#show(shown));
  }

  /** @param {{ theme?: string, projected?: string[] }} style */
  #restyle(style) {
    void this.#attempt(ask("restyle", { serial: this.#serial, ...style }), (scene) =>
      this.#present(scene, this.#stage.time),
    );
  }

  /** @param {Shown} shown */
  #show({ serial, scene, number, focus, canGoBack }) {
    this.#serial = serial;
    byId("moves").hidden = scene === null || number === null;
    byId("back").toggleAttribute("disabled", !canGoBack);
    for (const id of ["configuration", "initial", "fork"])
      byId(id).hidden = scene?.stops.length === 1 && scene.loopTo === null;
    if (scene)
      byId("verdict").textContent = byId("verdict").textContent.replace(
        /(?: \(number \d+\))?$/u,
        number ? ` (number ${number + 1})` : "",
      );
    this.#present(scene, focus ?? 0);
  }

  /**
   * @param {Scene | null} scene
   * @param {number} time
   */
  #present(scene, time) {
    this.#stage.show(scene, time);
    const projected = scene?.projected.map(({ name }) => name) ?? [];
    const boxes = scene?.signatures.map((name) => {
      const checked = projected.includes(name);
      const onchange = () =>
        this.#restyle({ projected: checked ? projected.filter((other) => other !== name) : [...projected, name] });
      return element("label", {}, element("input", { type: "checkbox", checked, onchange }), ` Project over ${name}`);
    });
    byId("projectable").replaceChildren(...(boxes ?? []));
  }

  /** @param {Questions["remarks"][1]} remarks */
  #remark({ notes, core }) {
    byId("remarks").replaceChildren(...notes.map((note) => element("li", {}, this.#source.link(note))));
    if (core === null) return;
    const places = core.members.map((member) => member.place);
    const title = `These constraints rule out every instance${core.isMinimal ? ", and each is needed" : ""}:`;
    byId("remarks").append(
      element("li", {}, places.length === 0 ? "The signatures and the scope alone rule out every instance." : title),
      ...core.members.map((member) =>
        element("li", { className: "member" }, element("code", {}, this.#source.link(member, places))),
      ),
    );
    this.#source.light(places);
  }

  /**
   * Waits for a search with its progress shown. Its result is dropped if another has started meanwhile.
   * @template Result
   * @param {Promise<Result>} pending
   * @param {(result: Result) => void} use
   */
  async #attempt(pending, use) {
    const search = { started: performance.now(), said: this.#search?.said ?? byId("verdict").textContent };
    this.#search = search;
    byId("cancel").hidden = false;
    byId("message").hidden = true;
    const [outcome] = await Promise.allSettled([pending]);
    if (this.#search !== search) return;
    this.#endSearch();
    if (outcome.status === "fulfilled") use(outcome.value);
    else tell(outcome.reason);
  }

  #endSearch() {
    if (this.#search) byId("verdict").textContent = this.#search.said;
    this.#search = null;
    byId("cancel").hidden = true;
  }
}

/** @param {unknown} error */
function tell(error) {
  Object.assign(byId("message"), {
    hidden: false,
    textContent: error instanceof Error ? error.message : String(error),
  });
}

/** @param {Saved} saved */
function showSaved({ command, files, scene }) {
  document.body.className = "saved";
  byId("heading").textContent = command;
  const source = new Source();
  source.load(files);
  new Stage(source).show(scene, 0);
}

const embedded = document.getElementById("saved");
if (embedded) showSaved(JSON.parse(embedded.textContent));
else void new Session().poll();
