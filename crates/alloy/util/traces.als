// The atoms of `elem` as one path, whose last atom may step back to any of them.
module util/traces[exactly elem]
private open util/ordering[elem] as ord

lone sig back in elem {}

fun first: one elem { ord/first }
fun last: one elem { ord/last }
fun loop: elem -> elem { ord/last -> back }
fun next: elem -> elem { ord/next + ord/last -> back }
fun prev: elem -> elem { ord/prev + back -> ord/last }
fun future: elem -> elem { elem <: *(this/next) }
fun past: elem -> elem { ^(this/prev) }

// These two ignore the loop.
fun nexts[e: elem]: set elem { ord/nexts[e] }
fun prevs[e: elem]: set elem { ord/prevs[e] }

// From `a` up to but without `b`, round the loop if need be.
fun upto[a, b: elem]: set elem { (a - b).*(this/next :> (elem - b)) }

pred finite { no back }
pred infinite { some back }
