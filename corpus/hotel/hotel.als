// Hotel locks that are not wired to the front desk. A card holds two keys: the previous guest's and a new one. A lock
// opens for a card whose new key it holds. It also opens for a card whose old key it holds, and then takes the new key,
// which shuts out every earlier card.

sig Key {}

// A `var` field may have another value in each state.
sig Room {
  var lock: one Key,
  // The desk's records.
  var latest: one Key,
  var occupant: lone Guest
}

// Each pair is a card: its old key, then its new key. Guests keep their cards when they leave.
sig Guest { var cards: Key -> Key }

var sig Issued in Key {}

// The seeded bug: the desk may issue a key again. Each command's scope turns it on or off.
lone sig Bug {}

pred opens[g: Guest, r: Room] {
  r.lock in Key.(g.cards) + g.cards.Key
}

pred init {
  lock in Room lone -> Key
  latest = lock
  Issued = Room.lock
  no occupant
  no cards
}

pred checkIn[g: Guest, r: Room, k: Key] {
  no r.occupant
  k not in Issued or some Bug
  cards' = cards + g -> r.latest -> k
  latest' = latest ++ r -> k
  occupant' = occupant + r -> g
  Issued' = Issued + k
  lock' = lock
}

pred checkOut[r: Room] {
  some r.occupant
  occupant' = occupant - r -> Guest
  lock' = lock and latest' = latest and cards' = cards and Issued' = Issued
}

// The guest enters with a card whose new key is `k`.
pred enter[g: Guest, r: Room, k: Key] {
  some old: g.cards.k | r.lock in old + k
  lock' = lock ++ r -> k
  latest' = latest and occupant' = occupant and cards' = cards and Issued' = Issued
}

pred idle {
  lock' = lock and latest' = latest and occupant' = occupant and cards' = cards and Issued' = Issued
}

fact Behaviour {
  init
  always (idle or (some r: Room | checkOut[r]) or some g: Guest, r: Room, k: Key | checkIn[g, r, k] or enter[g, r, k])
}

// A second guest moves in, and the first one's card stops working.
run ShutOut {
  eventually some r: Room, g: Guest | some r.occupant and some g.cards.(r.occupant.cards.(r.lock)) and not opens[g, r]
} for 3 but 0 Bug, 8 steps expect 1

// The scheme's flaw: until the new guest first enters, the previous one still can.
assert NoIntruder {
  always all r: Room, g: Guest | some r.occupant and opens[g, r] implies g = r.occupant
}
check NoIntruder for 3 but 0 Bug, 8 steps expect 1

// What it does promise: once the lock has the latest key, only the occupant gets in.
assert SafeOnceEntered {
  always all r: Room, g: Guest | some r.occupant and r.lock = r.latest and opens[g, r] implies g = r.occupant
}
check SafeOnceEntered for 3 but 0 Bug, 8 steps expect 0
SafeOnceEnteredBug: check SafeOnceEntered for 3 but exactly 1 Bug, 8 steps expect 1
