// The atoms of `elem` in a circle. The names of `util/ordering` cut it open between `last` and `first`.
module util/ring[exactly elem]
open util/ordering[elem] as ord

fun nextRing[e: elem]: one elem { e.(ord/next + ord/last -> ord/first) }
