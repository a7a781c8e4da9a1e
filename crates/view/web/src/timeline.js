// The stops of a trace in a row, with the steps between them and the loop.

import { byId, figure } from "./dom.js";

const RADIUS = 12;
const MIDDLE = 32;
const LOOP_DEPTH = 62;
const LETTER_WIDTH = 7;
const LONGEST_NAME = 22;

/** @param {Stop} stop */
function shortName({ stack }) {
  // A statechart's transition goes by the end of its path.
  const name = (stack.at(-1)?.name ?? "").replace(/^(?:\w+\/)+(?=\w+$)/u, "");
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
}

/**
 * @param {Scene} scene
 * @param {(position: number) => void} onPick
 */
export function drawTimeline(scene, onPick) {
  const centres = [RADIUS + 18];
  for (const stop of scene.stops) {
    centres.push(centres[centres.length - 1] + 2 * RADIUS + Math.max(30, shortName(stop).length * LETTER_WIDTH + 12));
  }
  const svg = figure("svg", { width: centres[centres.length - 1], height: LOOP_DEPTH + 8 });
  for (const [index, stop] of scene.stops.entries()) {
    const [x, next] = [centres[index], centres[index + 1] - RADIUS];
    const isViolating = scene.violated?.moment === stop.moment && scene.stops[index + 1]?.moment !== stop.moment;
    const group = figure(
      "g",
      { class: isViolating ? "stop violating" : "stop" },
      figure("title", {}, stop.stack.at(-1)?.text ?? ""),
      figure("circle", { cx: x, cy: MIDDLE, r: RADIUS }),
      figure("text", { class: "number", x, y: MIDDLE + 4 }, String(stop.moment)),
      figure("text", { class: "name", x: (x + RADIUS + next) / 2, y: MIDDLE - 7 }, shortName(stop)),
      figure("text", { class: "remark", x, y: 13 }, scene.moments[stop.moment].remark === "stable" ? "stable" : ""),
    );
    group.addEventListener("click", () => onPick(index));
    const start = `M${x + RADIUS},${MIDDLE}`;
    if (index + 1 < scene.stops.length) {
      svg.append(figure("path", { d: `${start} H${next} m-6,-4 l6,4 l-6,4` }));
    } else if (scene.loopTo !== null) {
      const around = `H${next - 8} q8,0 8,8 V${LOOP_DEPTH - 8} q0,8 -8,8 H${centres[scene.loopTo] + 8} q-8,0 -8,-8`;
      svg.append(figure("path", { class: "loop", d: `${start} ${around} V${MIDDLE + RADIUS} m-4,6 l4,-6 l4,6` }));
    }
    svg.append(group);
  }
  byId("timeline").replaceChildren(svg);
}

/** @param {number} index */
export function markStop(index) {
  const stops = byId("timeline").querySelectorAll(".stop");
  byId("timeline").querySelector(".current")?.classList.remove("current");
  stops[index].classList.add("current");
  stops[index].scrollIntoView({ block: "nearest", inline: "nearest" });
}
