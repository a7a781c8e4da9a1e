// A position counts the stops of the unrolled trace, so it may lie on a later lap of the loop.

/**
 * @param {Scene} scene
 * @param {number} position
 */
export function stopIndex({ stops, loopTo }, position) {
  if (position < stops.length || loopTo === null) return Math.min(position, stops.length - 1);
  return loopTo + ((position - loopTo) % (stops.length - loopTo));
}

/**
 * @param {Scene} scene
 * @param {number} position
 */
export function momentAt(scene, position) {
  return scene.stops[stopIndex(scene, position)].moment;
}

/**
 * The same place as the server counts: in moments. In a trace that loops, each moment has one stop.
 * @param {Scene} scene
 * @param {number} position
 */
export function timeAt(scene, position) {
  return scene.loopTo === null ? momentAt(scene, position) : position;
}

/**
 * @param {Scene} scene
 * @param {number} time
 */
export function positionOf(scene, time) {
  return scene.loopTo === null
    ? Math.max(
        0,
        scene.stops.findIndex((stop) => stop.moment === time),
      )
    : time;
}
