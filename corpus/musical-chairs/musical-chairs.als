// Musical chairs. There is one chair too few. When the music stops the players scramble for them; the one left
// standing is out, and a chair is taken away. The last player wins.

sig Player {}
sig Chair { var seated: lone Player }

// Who and what is still in the game.
var sig Playing in Player {}
var sig InUse in Chair {}

// Where a statechart has control states, Electrum has a variable.
enum Phase { Ready, Walking, Sitting, Over }
var one sig Now in Phase {}

// The seeded bug: a player may sprawl over two chairs. Each command's scope turns it on or off.
lone sig Bug {}

pred init {
  Now = Ready
  Playing = Player
  #Playing = plus[#InUse, 1]
  no seated
}

pred sameGame { Playing' = Playing and InUse' = InUse }

pred walk {
  Now = Ready and some InUse
  Now' = Walking
  sameGame and seated' = seated
}

pred crown {
  Now = Ready and no InUse
  Now' = Over
  sameGame and seated' = seated
}

// An action need not determine the next values: this one allows every way to fill the chairs.
pred scramble {
  Now = Walking
  Now' = Sitting
  seated' in InUse -> one Playing
  some Bug or all p: Playing | lone seated'.p
  sameGame
}

pred eliminate[c: Chair] {
  Now = Sitting and c in InUse
  Now' = Ready
  Playing' = Chair.seated
  InUse' = InUse - c
  no seated'
}

pred idle { Now' = Now and sameGame and seated' = seated }

fact Behaviour {
  init
  always (idle or walk or crown or scramble or some c: Chair | eliminate[c])
}

run Played { #Player > 2 and eventually Now = Over } for 4 but 0 Bug, 12 steps expect 1

assert OneChairShort { always #Playing = plus[#InUse, 1] }
check OneChairShort for 4 but 0 Bug, 12 steps expect 0
OneChairShortBug: check OneChairShort for 4 but exactly 1 Bug, 12 steps expect 1

assert Ends { always (Now != Over implies eventually not idle) implies eventually Now = Over }
check Ends for 4 but 0 Bug, 12 steps expect 0

assert OneWinner { always (Now = Over implies one Playing) }
check OneWinner for 4 but 0 Bug, 12 steps expect 0

assert SomeoneIsLeft { always some Playing }
check SomeoneIsLeft for 3 but 0 Bug, 6 steps expect 0
