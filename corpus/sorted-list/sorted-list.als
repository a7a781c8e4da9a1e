// A singly linked list that keeps its keys in rising order, with insertion and removal. Models of this kind are often
// written in plain Alloy; `alnico port --to alloy --idiom ...` gives the three usual ways to do that.

open util/ordering[Key]

sig Key {}

// A node is in the list if it can be reached from Head. Any other is free.
sig Node {
  key: one Key,
  var link: lone Node
}
var lone sig Head in Node {}

// The seeded bug: removal does not bridge the gap. Each command's scope turns it on or off.
lone sig Bug {}

fun nodes: set Node { Head.*link }

pred init {
  no Head
  no link
}

pred insertFirst[n: Node] {
  n not in nodes
  no Head or lt[n.key, Head.key]
  Head' = n
  link' = link + n -> Head
}

pred insertAfter[p, n: Node] {
  p in nodes and n not in nodes
  lt[p.key, n.key]
  no p.link or lt[n.key, p.link.key]
  link' = link ++ p -> n + n -> p.link
  Head' = Head
}

pred remove[n: Node] {
  n in nodes
  Head' = (n = Head implies n.link else Head)
  link' = link - n -> Node - Node -> n + (some Bug implies none else link.n) -> n.link
}

pred idle {
  Head' = Head and link' = link
}

fact Behaviour {
  init
  always (idle or some n: Node | insertFirst[n] or remove[n] or some p: Node | insertAfter[p, n])
}

run Grows { eventually some Head.link.link } for 3 but 0 Bug, 6 steps expect 1

// Strictly rising keys also rule out a cycle.
assert Sorted { always all n: nodes, m: n.^link | lt[n.key, m.key] }
check Sorted for 3 but 0 Bug, 6 steps expect 0

// No part of the list is ever cut off.
assert NoneLost { always link.Node in nodes }
check NoneLost for 3 but 0 Bug, 6 steps expect 0

// A property of a step: removal takes out that node and no other.
assert RemovesOne { always all n: Node | remove[n] implies nodes' = nodes - n }
check RemovesOne for 3 but 0 Bug, 6 steps expect 0
RemovesOneBug: check RemovesOne for 3 but exactly 1 Bug, 6 steps expect 1
