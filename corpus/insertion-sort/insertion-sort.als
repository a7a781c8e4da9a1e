// Insertion sort. Each item in turn is lifted out of the array, the greater items before it shift up, and it is dropped
// into the hole. The solver tries every array of the scope's size, equal keys included.

open util/ordering[Slot] as slots
open util/ordering[Key] as keys

sig Key {}
sig Item { key: one Key }
sig Slot { var item: one Item }

// Electrum has no control flow, so the loop counters say where the algorithm is: in the inner loop if there is a Hole,
// and at the end if there is no Cursor.
var lone sig Cursor, Hole in Slot {}
var lone sig Lifted in Item {}

// The seeded bug: the inner loop stops one slot early. Each command's scope turns it on or off.
lone sig Bug {}

pred mustShift[array: Slot -> Item, hole: Slot, lifted: Item] {
  some hole.(slots/prev)
  keys/gt[hole.(slots/prev).array.key, lifted.key]
  no Bug or hole.(slots/prev) != slots/first
}

pred isSorted[array: Slot -> Item] {
  all s: Slot - slots/last | keys/lte[s.array.key, s.(slots/next).array.key]
}

pred init {
  item in Slot one -> one Item
  Cursor = slots/first.(slots/next)
  no Hole
  no Lifted
}

pred lift {
  some Cursor and no Hole
  Hole' = Cursor
  Lifted' = Cursor.item
  item' = item and Cursor' = Cursor
}

pred shift {
  some Hole and mustShift[item, Hole, Lifted]
  item' = item ++ Hole -> Hole.(slots/prev).item
  Hole' = Hole.(slots/prev)
  Cursor' = Cursor and Lifted' = Lifted
}

pred drop {
  some Hole and not mustShift[item, Hole, Lifted]
  item' = item ++ Hole -> Lifted
  Cursor' = Cursor.(slots/next)
  no Hole' and no Lifted'
}

pred idle {
  item' = item and Cursor' = Cursor and Hole' = Hole and Lifted' = Lifted
}

fact Behaviour {
  init
  always (idle or lift or shift or drop)
}

// The first item ends up last. The worst case for three items takes seven actions.
run Moves { some i: slots/first.item | eventually (no Cursor and slots/last.item = i) }
  for 3 but 0 Bug, 9 steps expect 1

assert Sorts { always (no Cursor implies isSorted[item]) }
check Sorts for 3 but 0 Bug, 9 steps expect 0
SortsBug: check Sorts for 3 but exactly 1 Bug, 9 steps expect 1

assert KeepsItems { always (no Cursor implies Slot.item = Item) }
check KeepsItems for 3 but 0 Bug, 9 steps expect 0

assert Terminates { always (some Cursor implies eventually not idle) implies eventually no Cursor }
check Terminates for 3 but 0 Bug, 9 steps expect 0
