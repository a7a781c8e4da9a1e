// Values as tables, with what changed since the moment before.

import { element } from "./dom.js";

/**
 * @param {Row} row
 * @param {number} moment
 */
function valueAt(row, moment) {
  return row.values[row.values.length === 1 ? 0 : moment];
}

/**
 * @param {Row} row
 * @param {number} moment
 * @param {number} before
 */
export function relationTable(row, moment, before) {
  const now = valueAt(row, moment);
  if (now === null) return [];
  const then = valueAt(row, before) ?? [];
  const [nowKeys, thenKeys] = [now, then].map((tuples) => new Set(tuples.map((tuple) => JSON.stringify(tuple))));
  const line = (/** @type {string[]} */ tuple, /** @type {string} */ className) =>
    element("tr", { className }, ...tuple.map((atom) => element("td", {}, atom)));
  const table = element("table", {}, element("caption", {}, row.name));
  for (const tuple of now) table.append(line(tuple, thenKeys.has(JSON.stringify(tuple)) ? "" : "added"));
  for (const tuple of then) if (!nowKeys.has(JSON.stringify(tuple))) table.append(line(tuple, "removed"));
  if (table.rows.length === 0) table.append(element("tr", {}, element("td", {}, element("small", {}, "none"))));
  return [table];
}

/**
 * @param {Row} row
 * @param {number} moment
 * @param {number} before
 */
export function variableLine(row, moment, before) {
  const [now, then] = [moment, before].map((when) =>
    valueAt(row, when)
      ?.map((tuple) => tuple.join("->"))
      .join(", "),
  );
  return now === undefined
    ? []
    : [element("li", { className: now === then ? "" : "changed" }, `${row.name} = {${now}}`)];
}
