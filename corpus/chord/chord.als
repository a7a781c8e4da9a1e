// Ring maintenance in Chord, with successor lists of length two. Nodes join and fail at any time. Each member mends its
// own list from its successor's (stabilize) and tells that successor about itself (notify).
//
// The correctness argument is Pamela Zave's: it is enough that every member has a live successor, and that three
// members are principal, which means that no list skips them. Failures are assumed to leave that much standing.

// A node is its own identifier, and identifiers wrap round.
open util/ordering[Node]

sig Node { var succ, succ2, prdc: lone Node }
var sig Live in Node {}

// The seeded bug: stabilize adopts a nearer node without asking whether it is alive.
// Each command's scope turns it on or off.
lone sig Bug {}

// The definitions take the state as arguments: the members, and the first and second entry of each one's list.

pred between[a, b, c: Node] {
  lt[a, c] implies (lt[a, b] and lt[b, c]) else (lt[a, b] or lt[b, c])
}

fun clockwise[n: Node]: Node { n = last implies first else n.next }

fun principals[live: set Node, s1, s2: Node -> Node]: set Node {
  { p: live | no n: live | between[n, p, n.s1] or between[n.s1, p, n.s2] }
}

pred isSound[live: set Node, s1, s2: Node -> Node] {
  all n: live | one n.s1 and one n.s2 and some n.(s1 + s2) & live
  #principals[live, s1, s2] >= 3
}

// Following each member's first live successor leads into one ring, which goes round the identifiers once.
pred isValid[live: set Node, s1, s2: Node -> Node] {
  let best = (live <: s2 :> live) ++ (live <: s1 :> live), ring = live.(^best & iden) {
    some ring
    all n: live | ring in n.^best
    no n, m: ring | between[n, m, n.best]
  }
}

// Every pointer is as it should be.
pred isIdeal[live: set Node, s1, s2, back: Node -> Node] {
  all n: live | one n.s1 & live and n.s2 = n.s1.s1 and n.s1.back = n and no m: live | between[n, m, n.s1]
}

pred isFresh[live: set Node, s1, s2, back: Node -> Node] {
  #live >= 3
  isIdeal[live, s1, s2, back]
  no (Node - live).(s1 + s2 + back)
}

// What stabilize makes of the first entry: it skips a dead successor, or moves to a nearer one.
fun mended1[n: Node, live: set Node, s1, s2, back: Node -> Node]: lone Node {
  let nearer = n.s1.back |
    n.s1 not in live implies n.s2
    else (some nearer and (nearer in live or some Bug) and between[n, nearer, n.s1]) implies nearer
    else n.s1
}

// The second entry is copied from the new successor. After a skip it is a stopgap that skips nobody.
fun mended2[n: Node, live: set Node, s1, s2, back: Node -> Node]: lone Node {
  n.s1 in live implies mended1[n, live, s1, s2, back].s1 else clockwise[n.s2]
}

pred needsMending[n: Node, live: set Node, s1, s2, back: Node -> Node] {
  n in live
  n.s1 != mended1[n, live, s1, s2, back] or n.s2 != mended2[n, live, s1, s2, back]
}

// The successor takes `n` as its predecessor if the one it has is dead or further away.
pred shouldNotify[n: Node, live: set Node, s1, back: Node -> Node] {
  n + n.s1 in live and some n.s1
  no n.s1.back & live or between[n.s1.back, n, n.s1]
}

pred join[n, via: Node] {
  n not in Live and via in Live and between[via, n, via.succ]
  Live' = Live + n
  succ' = succ ++ n -> via.succ
  succ2' = succ2 ++ n -> via.succ2
  prdc' = prdc ++ n -> via
}

pred fail[n: Node] {
  n in Live and isSound[Live - n, succ, succ2]
  Live' = Live - n
  succ' = succ - n -> Node
  succ2' = succ2 - n -> Node
  prdc' = prdc - n -> Node
}

pred stabilize[n: Node] {
  needsMending[n, Live, succ, succ2, prdc]
  succ' = succ - n -> Node + n -> mended1[n, Live, succ, succ2, prdc]
  succ2' = succ2 - n -> Node + n -> mended2[n, Live, succ, succ2, prdc]
  Live' = Live and prdc' = prdc
}

pred notify[n: Node] {
  shouldNotify[n, Live, succ, prdc]
  prdc' = prdc ++ n.succ -> n
  Live' = Live and succ' = succ and succ2' = succ2
}

pred idle {
  Live' = Live and succ' = succ and succ2' = succ2 and prdc' = prdc
}

pred sound { isSound[Live, succ, succ2] }
pred ideal { isIdeal[Live, succ, succ2, prdc] }
pred fresh { isFresh[Live, succ, succ2, prdc] }

// Runs start in any sound state. A command that wants a fresh ring says so.
fact Behaviour {
  sound
  always (idle or some n: Node | fail[n] or stabilize[n] or notify[n] or some via: Node | join[n, via])
}

// A node joins and is woven into the ring.
run Absorbed { fresh and Live != Node and eventually (Live = Node and ideal) } for 4 but 0 Bug, 6 steps expect 1

// The inductive argument. One step from any sound state covers runs of every length.
assert SoundIsInductive { always sound }
check SoundIsInductive for 5 but 0 Bug, 2 steps expect 0
SoundIsInductiveBug: check SoundIsInductive for 5 but exactly 1 Bug, 2 steps expect 1

assert SoundIsValid { sound implies isValid[Live, succ, succ2] }
check SoundIsValid for 5 but 0 Bug, 1 steps expect 0

// The same conclusion as a plain invariant, which needs no insight but is only as good as its bound.
assert StaysValid { fresh implies always isValid[Live, succ, succ2] }
check StaysValid for 4 but 0 Bug, 6 steps expect 0
StaysValidBug: check StaysValid for 4 but exactly 1 Bug, 6 steps expect 1

// Once nodes stop coming and going, and no member puts off its maintenance for ever, the ring becomes ideal.
pred fair {
  all n: Node {
    always eventually (stabilize[n] or not needsMending[n, Live, succ, succ2, prdc])
    always eventually (notify[n] or not shouldNotify[n, Live, succ, prdc])
  }
}

assert BecomesIdeal { (fair and eventually always Live' = Live) implies eventually always ideal }
check BecomesIdeal for 4 but 0 Bug, 5 steps expect 0
