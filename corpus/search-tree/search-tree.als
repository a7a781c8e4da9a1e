// A binary search tree, with insertion at a leaf and removal of a node that has one child at most. Models of this kind
// are often written in plain Alloy; `alnico port --to alloy --idiom ...` gives the three usual ways to do that.

open util/ordering[Key]

sig Key {}

// A node is in the tree if it can be reached from Root. Any other is free.
sig Node {
  key: one Key,
  var left, right: lone Node
}
var lone sig Root in Node {}

// The seeded bug: insertion compares with the new parent only, not with the nodes above it.
// Each command's scope turns it on or off.
lone sig Bug {}

fun below[n: set Node]: set Node { n.*(left + right) }

// The nodes that a search for `k` visits.
fun path[k: Key]: set Node {
  Root.*({ n: Node | lt[k, n.key] } <: left + { n: Node | gt[k, n.key] } <: right)
}

pred init {
  no Root
  no left + right
}

pred plant[n: Node] {
  no Root
  Root' = n
  left' = left and right' = right
}

pred insert[p, n: Node] {
  n not in below[Root] and n.key != p.key
  p in (some Bug implies below[Root] else path[n.key])
  lt[n.key, p.key] implies {
    no p.left
    left' = left + p -> n and right' = right
  } else {
    no p.right
    right' = right + p -> n and left' = left
  }
  Root' = Root
}

// The child, if there is one, takes the node's place.
pred remove[n: Node] {
  n in below[Root]
  let child = n.(left + right), cut = n -> Node + Node -> n {
    lone child
    Root' = (n = Root implies child else Root)
    left' = left - cut + left.n -> child
    right' = right - cut + right.n -> child
  }
}

pred idle {
  Root' = Root and left' = left and right' = right
}

fact Behaviour {
  init
  always (idle or some n: Node | plant[n] or remove[n] or some p: Node | insert[p, n])
}

run Grows { eventually some Root.left.right } for 3 but 0 Bug, 6 steps expect 1

assert Ordered {
  always all n: below[Root] | below[n.left].key in n.key.prevs and below[n.right].key in n.key.nexts
}
check Ordered for 3 but 0 Bug, 6 steps expect 0
OrderedBug: check Ordered for 3 but exactly 1 Bug, 6 steps expect 1

assert SearchFinds { always all n: below[Root] | n in path[n.key] }
check SearchFinds for 3 but 0 Bug, 6 steps expect 0
