// A spanning tree built by flooding. The root offers to be the parent of its neighbours. A node takes the first offer
// that it reads, makes offers to its other neighbours, and declines all later ones.

// `link` is the same in every state. The solver tries every network of up to the scope's size.
sig Node {
  link: set Node,
  var parent: lone Node,
  var offers: set Node
}
one sig Root extends Node {}

// The seeded bug: a node may take a later offer too. Each command's scope turns it on or off.
lone sig Bug {}

fact ConnectedNetwork {
  link = ~link
  no link & iden
  Node in Root.*link
}

fun joined: set Node { Root + parent.Node }

pred init {
  no parent
  offers = Root.link -> Root
}

pred adopt[n, p: Node] {
  p in n.offers
  n not in joined or some Bug
  parent' = parent ++ n -> p
  offers' = offers - n -> p + (n.link - p) -> n
}

pred decline[n, p: Node] {
  p in n.offers
  n in joined
  offers' = offers - n -> p
  parent' = parent
}

pred idle {
  parent' = parent and offers' = offers
}

fact Behaviour {
  init
  always (idle or some n, p: Node | adopt[n, p] or decline[n, p])
}

// The flood ends, in a network with a cycle and with a tree two levels deep.
run Built {
  eventually (no offers and some parent.parent and some link - parent - ~parent)
} for 4 but 0 Bug, 10 steps expect 1

assert IsTree {
  always (parent in link and no ^parent & iden and joined in *parent.Root)
}
check IsTree for 4 but 0 Bug, 10 steps expect 0
IsTreeBug: check IsTree for 4 but exactly 1 Bug, 10 steps expect 1

assert SpansWhenQuiet { always (no offers implies joined = Node) }
check SpansWhenQuiet for 4 but 0 Bug, 10 steps expect 0

// Liveness needs fairness, or the trace that idles for ever would refute it.
pred fair { always (some offers implies eventually not idle) }

assert EventuallySpans { fair implies eventually joined = Node }
check EventuallySpans for 4 but 0 Bug, 10 steps expect 0
