// Clients queue their requests in a server's buffer and wait. The server takes one at a time, in order, and answers.
// The buffer is smaller than the number of clients, so they must wait for room.

// The buffer maps its first few slots to requests.
open util/ordering[Slot]

sig Customer {}
sig Slot { var queue: lone Customer }

var sig Waiting in Customer {}
var lone sig Current in Customer {}

// The seeded bug: a client does not look for room. Adding to a full buffer loses the element.
// Each command's scope turns it on or off.
lone sig Bug {}

fun freeSlot: lone Slot { min[Slot - queue.Customer] }

pred init {
  no queue
  no Waiting + Current
}

pred request[c: Customer] {
  c not in Waiting
  some freeSlot or some Bug
  queue' = queue + freeSlot -> c
  Waiting' = Waiting + c
  Current' = Current
}

// Joining with `next` moves every request one slot forward.
pred take {
  no Current and some queue
  Current' = first.queue
  queue' = next.queue
  Waiting' = Waiting
}

pred reply {
  some Current
  Waiting' = Waiting - Current
  no Current'
  queue' = queue
}

pred idle {
  queue' = queue and Waiting' = Waiting and Current' = Current
}

fact Behaviour {
  init
  always (idle or take or reply or some c: Customer | request[c])
}

// A client is answered while the buffer is full of others.
run Served { eventually (reply and no freeSlot) } for 3 but 0 Bug, 2 Slot, 10 steps expect 1

// The clients that wait are exactly those that the server knows of.
assert NoRequestLost { always Waiting = Slot.queue + Current }
check NoRequestLost for 3 but 0 Bug, 2 Slot, 10 steps expect 0
NoRequestLostBug: check NoRequestLost for 3 but exactly 1 Bug, 2 Slot, 10 steps expect 1

// First come, first served: if the server keeps working, nobody waits for ever.
assert EveryoneIsAnswered {
  always (some Slot.queue + Current implies eventually (take or reply))
    implies all c: Customer | always (c in Waiting implies eventually c not in Waiting)
}
check EveryoneIsAnswered for 3 but 0 Bug, 2 Slot, 10 steps expect 0
