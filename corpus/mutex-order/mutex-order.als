// Dijkstra's rule against deadlock: the mutexes are ranked, and a process may ask only for one that is above all those
// it holds. No cycle of processes can then wait for each other.

open util/ordering[Mutex]

sig Mutex {}

sig Process {
  var holds: set Mutex,
  var wants: lone Mutex
}

// The seeded bug: processes ask in any order. Each command's scope turns it on or off.
lone sig Bug {}

pred mayAskFor[m: Mutex, held: set Mutex] {
  m not in held
  held in m.prevs or some Bug
}

pred init {
  no holds + wants
}

pred request[p: Process, m: Mutex] {
  no p.wants
  mayAskFor[m, p.holds]
  wants' = wants + p -> m
  holds' = holds
}

pred acquire[p: Process] {
  some p.wants - Process.holds
  holds' = holds + p <: wants
  wants' = wants - p -> Mutex
}

pred unlock[p: Process, m: Mutex] {
  no p.wants
  m in p.holds
  holds' = holds - p -> m
  wants' = wants
}

// Without this, a trace that ends in deadlock would not be infinite, and no check could find it.
pred idle {
  holds' = holds and wants' = wants
}

fact Behaviour {
  init
  always (idle or some p: Process | acquire[p] or some m: Mutex | request[p, m] or unlock[p, m])
}

fun waitsFor: Process -> Process { wants.~holds }

// One process waits for a second, which waits for a third.
run Queue { eventually some waitsFor.waitsFor } for 3 but 0 Bug, 8 steps expect 1

assert Exclusive { always all m: Mutex | lone holds.m }
check Exclusive for 3 but 0 Bug, 8 steps expect 0

assert NoDeadlock { always no ^waitsFor & iden }
check NoDeadlock for 3 but 0 Bug, 8 steps expect 0
NoDeadlockBug: check NoDeadlock for 3 but exactly 1 Bug, 8 steps expect 1
