// Central heating. A room that is too cold opens its valve, and closes it again once it is too warm. A controller runs
// the furnace while some valve is open. After a fault the furnace stays off until someone resets it.

sig Room {}

// The seeded bug: the controller does not notice that the last valve has closed.
// Each command's scope turns it on or off.
lone sig Bug {}

// The rooms whose valves are open. Their temperatures are left to chance: any valve may move at any time.
var sig Calling in Room {}

enum Request { Idle, Heating }
var one sig Controller in Request {}

enum Mode { Off, Burning, Locked }
var one sig Furnace in Mode {}

pred init {
  no Calling
  Controller = Idle
  Furnace = Off
}

pred admit[r: Room] {
  r not in Calling
  Calling' = Calling + r
  Controller' = Controller and Furnace' = Furnace
}

pred close[r: Room] {
  r in Calling
  Calling' = Calling - r
  Controller' = Controller and Furnace' = Furnace
}

pred shouldDemand { Controller = Idle and some Calling }
pred shouldStop { Controller = Heating and no Calling and no Bug }

// There are no events here, so the controller's signal and the furnace's response are one action.
pred demand {
  shouldDemand
  Controller' = Heating
  Furnace' = (Furnace = Off implies Burning else Furnace)
  Calling' = Calling
}

pred satisfied {
  shouldStop
  Controller' = Idle
  Furnace' = (Furnace = Burning implies Off else Furnace)
  Calling' = Calling
}

pred trip {
  Furnace != Locked
  Furnace' = Locked
  Calling' = Calling and Controller' = Controller
}

pred unlock {
  Furnace = Locked
  Furnace' = Off
  Calling' = Calling and Controller' = Controller
}

// Time passes only when the controller has nothing to do.
pred atRest { not shouldDemand and not shouldStop }

pred idle {
  atRest
  Calling' = Calling and Controller' = Controller and Furnace' = Furnace
}

fact Behaviour {
  init
  always (idle or demand or satisfied or trip or unlock or some r: Room | admit[r] or close[r])
}

// Two rooms are heated, and then the furnace goes off in good order.
run Cycle {
  eventually (Furnace = Burning and not lone Calling and eventually (Furnace = Burning and satisfied))
} for 3 but 0 Bug, 12 steps expect 1

// Once the controller has caught up, the furnace does not burn against closed valves.
assert NoWaste { always ((atRest and Furnace = Burning) implies some Calling) }
check NoWaste for 3 but 0 Bug, 12 steps expect 0
NoWasteBug: check NoWaste for 3 but exactly 1 Bug, 12 steps expect 1

// A flaw to find: after a reset the controller thinks that it is still heating, and a cold room stays cold.
assert ColdRoomsGetHeat {
  (always eventually atRest and eventually always (some Calling and Furnace != Locked))
    implies eventually always Furnace = Burning
}
check ColdRoomsGetHeat for 3 but 0 Bug, 12 steps expect 1
