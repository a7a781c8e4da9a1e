// A ripple counter of any width. A tick flips the lowest bit, and a bit that falls back to zero carries into the next.
// The next tick comes only when the ripple has ended.

open util/ordering[Position]

sig Position {}

// The seeded bug: a bit carries when it rises, too. Each command's scope turns it on or off.
lone sig Bug {}

var sig Ones in Position {}

// The bit that is about to flip, while a ripple is under way.
var lone sig Carry in Position {}

// Not part of the design: the number of ticks so far, in binary, for the properties to compare with.
var sig Expected in Position {}

pred init {
  no Ones + Carry + Expected
}

pred tick {
  no Carry
  Carry' = first
  Expected' = { p: Position | p in Expected iff p.prevs not in Expected }
  Ones' = Ones
}

pred rise {
  some Carry - Ones
  Ones' = Ones + Carry
  Carry' = (some Bug implies Carry.next else none)
  Expected' = Expected
}

pred fall {
  some Carry & Ones
  Ones' = Ones - Carry
  Carry' = Carry.next
  Expected' = Expected
}

// Time may pass only between ripples.
pred idle {
  no Carry
  Ones' = Ones and Carry' = Carry and Expected' = Expected
}

fact Behaviour {
  init
  always (idle or tick or rise or fall)
}

// Counting to four takes a carry through two bits.
run Ripples { eventually first.next.next in Ones } for 3 but 0 Bug, 14 steps expect 1

// The bits are right whenever the ripple has settled...
assert Counts { always (no Carry implies Ones = Expected) }
check Counts for 3 but 0 Bug, 14 steps expect 0
CountsBug: check Counts for 3 but exactly 1 Bug, 14 steps expect 1

// ...but not in between.
assert NeverGlitches { always Ones = Expected }
check NeverGlitches for 3 but 0 Bug, 14 steps expect 1

assert Settles { always eventually no Carry }
check Settles for 3 but 0 Bug, 14 steps expect 0
