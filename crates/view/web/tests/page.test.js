// Drives `alnico view` in headless Chromium. ALNICO names the binary, and CHROMIUM the browser if it is not on PATH.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const ALNICO = process.env.ALNICO ?? join(import.meta.dirname, "../../../../target/debug/alnico");

const LAMPS = `abstract sig Lamp { wire: lone Lamp }
one sig Hall, Porch extends Lamp {}
var sig Lit in Lamp {}
pred light[l: Lamp] { l not in Lit and Lit' = Lit + l }
pred reset { some Lit and no Lit' }
fact { wire = Hall -> Porch and no Lit and always (reset or some l: Lamp | light[l]) }
run Blink {}
check NeverBoth { always Lit != Lamp }
check Impossible { no wire implies some none }
`;

const WALK = `abstract sig Place {}
one sig Home, Park, Shop extends Place {}
program outing[p: Place] {
  p := Park + p := Shop
}
program day[me: Place] {
  assume me = Home;
  call outing[me];
  me := Home
}
run day for 1
`;

const DOOR = `state Door {
  env event Push {}
  env event Turn {}
  default state Shut {}
  state Open {}
  state Locked {}
  trans opening { from Shut on Push goto Open }
  trans locking { from Shut on Turn goto Locked }
  trans jamming { from Shut on Turn goto Open }
  trans closing { from Open goto Shut }
}
run Use { eventually Door/Open } for 5 steps
`;

let browser;
const folder = mkdtempSync(join(tmpdir(), "alnico-view-"));

before(async () => {
  const candidates = process.env.PATH.split(delimiter).map((directory) => join(directory, "chromium"));
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? candidates.find(existsSync) });
});

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** A page that fails the test if a script on it throws or opens a dialog. */
async function open(t, url) {
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

async function view(t, name, text) {
  writeFileSync(join(folder, name), text);
  const server = spawn(ALNICO, ["view", "-q", "-j", "1", name], { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => server.kill());
  const [line] = await once(server.stdout, "data");
  return open(t, line.toString().trim());
}

const see = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function watch(page, text) {
  await page.fill("#expression", text);
  await page.press("#expression", "Enter");
  await see(page, "#watches code", text);
  return page.locator("#watches output").last().textContent();
}

test("Electrum: solve, step, evaluate, fork and go back", async (t) => {
  const page = await view(t, "lamps.als", LAMPS);
  await see(page, "#verdict", "instance");
  await see(page, "#timeline .current .name", "light");
  assert.equal(await page.locator("#timeline .loop").count(), 1);
  assert.equal(await watch(page, "Lit"), "{}");

  const hall = page.locator('.node[data-name="Hall$0"] rect');
  const place = [await hall.getAttribute("x"), await hall.getAttribute("y")];
  await press(page, "Step");
  await see(page, ".node.new", "(Lit)");
  await see(page, "#watches output", "$0");
  assert.deepEqual([await hall.getAttribute("x"), await hall.getAttribute("y")], place);
  const first = await page.locator("#watches output").textContent();

  await press(page, "Step back");
  await press(page, "Fork");
  await see(page, "#watches output", first.includes("Hall") ? "Porch" : "Hall");
  await press(page, "Step back");
  await press(page, "Fork");
  await see(page, "#message", "no more ways");
  await press(page, "Back");
  await see(page, "#back:disabled");
  await press(page, "Step");
  await see(page, "#watches output", first);
  assert.equal(await watch(page, "before no Lit"), "true");
});

test("a counterexample shows its violation, and a vacuous pass its note and core", async (t) => {
  const page = await view(t, "lamps.als", LAMPS);
  await page.click("#commands >> text=NeverBoth");
  await page.click("#violated button");
  await see(page, "#timeline .current .number", "2");
  await see(page, "#source mark", "Lit != Lamp");
  await page.getByRole("tab", { name: "Table" }).click();
  assert.equal(await page.locator("#tables .added").count(), 1);

  await page.click("#commands >> text=Impossible");
  await see(page, "#remarks li", "premise");
  await press(page, "Why not?");
  await see(page, "#remarks .member", "no wire");
  assert.deepEqual(await page.locator("#source mark").allTextContents(), ["wire = Hall -> Porch", "no wire"]);
});

test("DynAlloy: the debugger steps through a call, watches and forks", async (t) => {
  const page = await view(t, "walk.dals", WALK);
  await see(page, "#source mark", "me = Home");
  assert.equal(await watch(page, "me"), "{Home$0}");
  await press(page, "Step");
  await see(page, "#source mark", "p := ");
  assert.match((await page.locator("#stack li").allTextContents()).join("\n"), /^p := \w+.*\n.*outing/u);
  const isPark = (await page.locator("#source mark").textContent()).includes("Park");
  await press(page, "Fork");
  await see(page, "#watches output", isPark ? "Shop" : "Park");
  await see(page, "#variables .changed", "me = ");
});

test("Dash+: the statechart follows chosen inputs and transitions", async (t) => {
  const page = await view(t, "door.dsh", DOOR);
  await see(page, '.state.active[data-name="Shut"]');
  await press(page, "Turn");
  await see(page, "#choices button", "locking");
  await press(page, "locking");
  await see(page, "#message", "No instance of this command goes that way");
  await press(page, "jamming");
  await see(page, '.state.active[data-name="Open"]');
  await see(page, ".transition.taken", "jamming");
  assert.equal(await watch(page, "Door/Open and before Door/Shut"), "true");
  await press(page, "Step back");
  await see(page, "#watches output", "false");
  await press(page, "Fork");
  await see(page, "#verdict", "number");
  await see(page, '.state.active[data-name="Open"]');
});

test("projection and themes", async (t) => {
  const model = "sig Day { on: set Lamp } sig Lamp {} run { one on } for exactly 2 Day, exactly 1 Lamp";
  const page = await view(t, "days.als", model);
  await see(page, ".edge");
  await page.click("#style summary");
  await page.getByLabel("Project over Day").check();
  await see(page, "#projection select");
  const tagged = [];
  for (const day of ["Day$0", "Day$1"]) {
    await page.selectOption("#projection select", day);
    tagged.push(await page.locator(".node", { hasText: "(on)" }).count());
  }
  assert.deepEqual(tagged.toSorted(), [0, 1]);
  const theme = '<alloy><view><node shape="Diamond" label="Bulb"><type name="Lamp"/></node></view></alloy>';
  await page.setInputFiles("#theme", { name: "t.thm", mimeType: "text/xml", buffer: Buffer.from(theme) });
  await see(page, ".node:has(polygon)", "Bulb0");
});

test("the page follows the file, through an error and back", async (t) => {
  const page = await view(t, "edited.als", "sig A {} run First { some A }");
  await see(page, ".node", "A$0");
  writeFileSync(join(folder, "edited.als"), "sig A {} run First { some Bee }");
  await see(page, "#diagnostics .bad", "Bee");
  writeFileSync(join(folder, "edited.als"), "sig Bee {} run Other {} run First { some Bee }");
  await see(page, ".node", "Bee$0");
  await see(page, "#heading", "First");
});

test("a long search shows progress and can be cancelled", async (t) => {
  const pigeons = Array.from({ length: 30 }, (_, n) => `P${n}`);
  const holes = Array.from({ length: 29 }, (_, n) => `H${n}`);
  const pinned = holes.map((hole, n) => `${hole} != P${n}.hole and ${hole} != P${(n * n + 3) % 30}.hole`);
  const model = `abstract sig H {} abstract sig P { hole: one H }
    one sig ${pigeons.join(", ")} extends P {} one sig ${holes.join(", ")} extends H {}
    run { ${pinned.join(" and ")} and all disj a, b: P | a.hole != b.hole }`;
  const page = await view(t, "hard.als", model);
  await see(page, "#verdict", "solving");
  await press(page, "Cancel");
  await see(page, "#verdict", "cancelled");
});

test("the user's text stays text, in the live page and in a saved one", async (t) => {
  const literal = String.raw`"</script><script>alert(1)</script><!--\"'&amp;\\"`;
  const name = "<script>\"'\\.als";
  const live = await view(t, name, `one sig A { s: String } var sig B {} run { A.s = ${literal} and no B ; some B }`);
  const saved = join(folder, "saved.html");
  writeFileSync(saved, execFileSync(ALNICO, [name, "-q", "-t", "html"], { cwd: folder }));
  for (const page of [live, await open(t, pathToFileURL(saved).href)]) {
    await see(page, ".node text", `s: ${literal}`);
    await see(page, "#source", literal);
    assert.equal(await page.locator("#file").textContent(), name);
    assert.ok((await page.title()).includes(name));
    await press(page, "Step");
    await see(page, ".node.new", "B$0");
  }
  assert.equal(await watch(live, "A.s"), `{${literal}}`);
});
