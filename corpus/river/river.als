// A farmer must ferry a wolf, a goat and a cabbage over a river, in a boat that holds one of them at a time. Left
// without the farmer, the wolf eats the goat and the goat eats the cabbage. A scope above 3 adds harmless crates.

sig Cargo {}
one sig Wolf, Goat, Cabbage extends Cargo {}
one sig Farmer {}

// The seeded bug: the farmer forgets that goats like cabbage. Each command's scope turns it on or off.
lone sig Bug {}

// A `var` signature may hold other atoms in each state. What is not across is on the near bank.
var sig Across in Cargo + Farmer {}
var sig Eaten, BroughtBack in Cargo {}

fun eats: Cargo -> Cargo { Wolf -> Goat + Goat -> Cabbage }

pred looksSafe[bank: set Cargo] {
  no (bank.eats & bank) - (some Bug implies Cabbage else none)
}

pred init {
  no Across + Eaten + BroughtBack
}

// An action relates a state to the next, whose values are primed. It must say what happens to every `var`.
pred rowOver[load: lone Cargo] {
  Farmer not in Across
  load in Cargo - Across
  let left = Cargo - Across - load {
    looksSafe[left]
    Eaten' = Eaten + (left.eats & left)
  }
  Across' = Across + Farmer + load
  BroughtBack' = BroughtBack
}

pred rowBack[load: lone Cargo] {
  Farmer in Across
  load in Across
  let left = Across - Farmer - load {
    looksSafe[left]
    Eaten' = Eaten + (left.eats & left)
  }
  Across' = Across - Farmer - load
  BroughtBack' = BroughtBack + load
}

// Traces are infinite, so there must be a way to do nothing.
pred rest {
  Across' = Across
  Eaten' = Eaten
  BroughtBack' = BroughtBack
}

fact Behaviour {
  init
  always (rest or rowOver[none] or rowBack[none] or some c: Cargo | rowOver[c] or rowBack[c])
}

// The instance is the puzzle's solution: seven crossings.
run Solved { eventually Cargo in Across } for 4 but 0 Bug, 10 steps expect 1

assert NothingEaten { always no Eaten }
check NothingEaten for 4 but 0 Bug, 10 steps expect 0
NothingEatenBug: check NothingEaten for 4 but exactly 1 Bug, 10 steps expect 1

// The trick of the puzzle: no solution avoids taking the goat back.
assert GoatComesBack { always (Cargo in Across implies Goat in BroughtBack) }
check GoatComesBack for 4 but 0 Bug, 10 steps expect 0
