// Chang and Roberts's leader election. Nodes form a one-way ring, and each sends its identifier round it. A node
// passes on only identifiers above its own, so only the highest comes home. Its owner is the leader.

// A node is its own identifier. The ordering also makes the scope of Node exact.
open util/ordering[Node]

sig Node {
  succ: one Node,
  // Messages may overtake each other, so this is a set.
  var inbox: set Node
}
var sig Started, Leader in Node {}

// The seeded bug: nodes pass on lower identifiers too. Each command's scope turns it on or off.
lone sig Bug {}

fact Ring { all n: Node | Node in n.^succ }

pred init {
  no inbox
  no Started + Leader
}

pred start[n: Node] {
  n not in Started
  Started' = Started + n
  inbox' = inbox + n.succ -> n
  Leader' = Leader
}

pred receive[n, id: Node] {
  id in n.inbox
  let passed = id & (some Bug implies Node - n else n.nexts) | inbox' = inbox - n -> id + n.succ -> passed
  Leader' = Leader + (id & n)
  Started' = Started
}

pred idle {
  inbox' = inbox and Started' = Started and Leader' = Leader
}

fact Behaviour {
  init
  always (idle or (some n: Node | start[n]) or some n, id: Node | receive[n, id])
}

run Elected { eventually some Leader } for 3 but 0 Bug, 10 steps expect 1

assert AtMostOneLeader { always lone Leader }
check AtMostOneLeader for 3 but 0 Bug, 10 steps expect 0

assert HighestWins { always Leader in last }
check HighestWins for 3 but 0 Bug, 10 steps expect 0
HighestWinsBug: check HighestWins for 3 but exactly 1 Bug, 10 steps expect 1

// Liveness needs fairness, or the trace that idles for ever would refute it.
pred fair { always ((some inbox or Started != Node) implies eventually not idle) }

assert EventuallyElected { fair implies eventually some Leader }
check EventuallyElected for 3 but 0 Bug, 10 steps expect 0
