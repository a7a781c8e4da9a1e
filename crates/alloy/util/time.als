// Explicit time. An action is a predicate over two instants, and a condition is one over a single instant.
module util/time
open util/ordering[Time]

sig Time {}

let dynamic[x] = x one -> Time
let dynamicSet[x] = x -> Time

let then[a, b, t, u] { some m: Time | a[t, m] and b[m, u] }

// `whileN` runs `body` as long as `cond` holds, at most N times.
let while0[cond, body, t, u] { not cond[t] and t = u }
let while1[cond, body, t, u] { cond[t] implies (some m: Time | body[t, m] and while0[cond, body, m, u]) else t = u }
let while2[cond, body, t, u] { cond[t] implies (some m: Time | body[t, m] and while1[cond, body, m, u]) else t = u }
let while3[cond, body, t, u] { cond[t] implies (some m: Time | body[t, m] and while2[cond, body, m, u]) else t = u }
let while4[cond, body, t, u] { cond[t] implies (some m: Time | body[t, m] and while3[cond, body, m, u]) else t = u }
let while5[cond, body, t, u] { cond[t] implies (some m: Time | body[t, m] and while4[cond, body, m, u]) else t = u }
let while6[cond, body, t, u] { cond[t] implies (some m: Time | body[t, m] and while5[cond, body, m, u]) else t = u }
let while7[cond, body, t, u] { cond[t] implies (some m: Time | body[t, m] and while6[cond, body, m, u]) else t = u }
let while8[cond, body, t, u] { cond[t] implies (some m: Time | body[t, m] and while7[cond, body, m, u]) else t = u }
let while9[cond, body, t, u] { cond[t] implies (some m: Time | body[t, m] and while8[cond, body, m, u]) else t = u }
let while[cond, body, t, u] { while3[cond, body, t, u] }
