// The tree identification phase of FireWire (IEEE 1394), which elects a root in a network without cycles. A node whose
// neighbours are all its children but one asks that one to be its parent. A node whose neighbours are all its children
// is the root. If the last two nodes ask each other, one backs off.

sig Node {
  link: set Node,
  // The neighbour that has yet to answer this node's request.
  var asked: lone Node,
  var parent: lone Node
}
var sig Root in Node {}

// The seeded bug: a node accepts a child while its own request is open. Each command's scope turns it on or off.
lone sig Bug {}

// Connected, and no longer so if any cable is pulled.
fact Tree {
  link = ~link
  all n: Node | Node in n.*link
  all n: Node, m: n.link | m not in n.*(link - n -> m)
}

pred init {
  no asked + parent
  no Root
}

pred request[n, m: Node] {
  no n.asked + n.parent
  n.link - parent.n = m
  asked' = asked + n -> m
  parent' = parent and Root' = Root
}

pred accept[n, child: Node] {
  child.asked = n
  no n.asked or some Bug
  parent' = parent + child -> n
  asked' = asked - child -> n
  Root' = Root
}

pred backOff[n: Node] {
  n.asked.asked = n
  asked' = asked - n -> Node
  parent' = parent and Root' = Root
}

pred declare[n: Node] {
  n not in Root
  n.link = parent.n
  Root' = Root + n
  asked' = asked and parent' = parent
}

pred idle {
  asked' = asked and parent' = parent and Root' = Root
}

fact Behaviour {
  init
  always (idle or some n: Node | backOff[n] or declare[n] or some m: Node | request[n, m] or accept[n, m])
}

run Elected { eventually some parent.parent.Root } for 4 but 0 Bug, 9 steps expect 1

assert AtMostOneRoot { always lone Root }
check AtMostOneRoot for 4 but 0 Bug, 9 steps expect 0
AtMostOneRootBug: check AtMostOneRoot for 4 but exactly 1 Bug, 9 steps expect 1

assert RootSpans { always all r: Root | Node in *parent.r }
check RootSpans for 4 but 0 Bug, 9 steps expect 0

// Even if something always happens, two nodes may contend for ever. The real protocol tosses coins to end that.
pred fair { always (no Root implies eventually not idle) }

assert EventuallyElected { fair implies eventually some Root }
check EventuallyElected for 4 but 0 Bug, 9 steps expect 1
