// A write-back cache. A write changes only the cached line and marks it dirty; main memory catches up when the line is
// flushed. The processor must never notice.

sig Data {}

sig Address {
  var main: one Data,
  var line: lone Data,
  // Not part of the design: what a memory without a cache would hold, for the properties to compare with.
  var written: one Data
}
var sig Dirty in Address {}

// The seeded bug: a dirty line may be evicted. Each command's scope turns it on or off.
lone sig Bug {}

pred init {
  no line
  no Dirty
  written = main
}

pred load[a: Address] {
  no a.line
  line' = line + a <: main
  main' = main and written' = written and Dirty' = Dirty
}

pred write[a: Address, d: Data] {
  some a.line
  line' = line ++ a -> d
  written' = written ++ a -> d
  Dirty' = Dirty + a
  main' = main
}

pred flush[a: Address] {
  a in Dirty
  main' = main ++ a <: line
  Dirty' = Dirty - a
  line' = line and written' = written
}

pred evict[a: Address] {
  some a.line
  a not in Dirty or some Bug
  line' = line - a -> Data
  Dirty' = Dirty - a
  main' = main and written' = written
}

pred idle {
  main' = main and line' = line and written' = written and Dirty' = Dirty
}

fact Behaviour {
  init
  always (idle or some a: Address | load[a] or flush[a] or evict[a] or some d: Data | write[a, d])
}

// Main memory falls behind at two addresses.
run Stale { eventually some disj a, b: Address | a.main != a.line and b.main != b.line and a + b in Dirty }
  for 3 but 0 Bug, 7 steps expect 1

// A read takes the line if there is one, and main memory otherwise.
assert ReadsSeeLastWrite { always main ++ line = written }
check ReadsSeeLastWrite for 3 but 0 Bug, 7 steps expect 0
ReadsSeeLastWriteBug: check ReadsSeeLastWrite for 3 but exactly 1 Bug, 7 steps expect 1

assert CleanLinesMatch { always (Address - Dirty) <: line in main }
check CleanLinesMatch for 3 but 0 Bug, 7 steps expect 0
