// Queues as relations from `Idx`, filled from the first index without gaps. `b` is the queue before and `c` after.
module util/buffer[exactly Idx, elem]
private open util/ordering[Idx] as ord

pred hasNoGap[b: Idx -> elem] { (ord/next).(b.elem) in b.elem }
pred isEmpty[b: Idx -> elem] { no b }
pred hasDups[b: Idx -> elem] { some e: elem | not lone b.e }

fun elems[b: Idx -> elem]: set elem { Idx.b }
fun inds[b: Idx -> elem]: set Idx { b.elem }
fun at[b: Idx -> elem, i: Idx]: lone elem { i.b }
fun firstElem[b: Idx -> elem]: lone elem { (ord/first).b }
fun lastElem[b: Idx -> elem]: lone elem { (b.elem - (ord/next).(b.elem)).b }
fun firstIdx: one Idx { ord/first }
fun lastIdx[b: Idx -> elem]: lone Idx { b.elem - (ord/next).(b.elem) }
// Empty when `b` is full.
fun afterLastIdx[b: Idx -> elem]: lone Idx { ord/first + b.elem.(ord/next) - b.elem }

// When `b` is full, `add` loses `e` and `addFirst` is false.
pred add[b, c: Idx -> elem, e: elem] { c = b + this/afterLastIdx[b] -> e }
pred addFirst[b, c: Idx -> elem, e: elem] { no (ord/last).b and c = ord/first -> e + (ord/prev).b }
pred remove[b, c: Idx -> elem] { c = (ord/next).(b.elem) <: b }
pred removeFirst[b, c: Idx -> elem] { c = (ord/next).b }
