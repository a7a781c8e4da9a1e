// Natural numbers as ordered atoms. A result past the last atom is empty.
module util/natural
private open util/ordering[Natural] as ord

sig Natural {}
one sig Zero in Natural {}
lone sig One in Natural {}

fact { Zero = ord/first and (some ord/first.(ord/next) implies One = ord/first.(ord/next)) }

private let value[n] = #ord/prevs[n]

fun inc[n: Natural]: lone Natural { n.(ord/next) }
fun dec[n: Natural]: lone Natural { (ord/next).n }
fun add[a, b: Natural]: lone Natural { { n: Natural | value[n] = value[a] fun/add value[b] } }
fun sub[a, b: Natural]: lone Natural { { n: Natural | value[a] = value[b] fun/add value[n] } }
fun mul[a, b: Natural]: lone Natural { { n: Natural | value[n] = value[a] fun/mul value[b] } }
// Empty unless `b` divides `a`.
fun div[a, b: Natural]: lone Natural { { n: Natural | value[a] = value[b] fun/mul value[n] } }

pred lt[a, b: Natural] { ord/lt[a, b] }
pred gt[a, b: Natural] { ord/gt[a, b] }
pred lte[a, b: Natural] { ord/lte[a, b] }
pred gte[a, b: Natural] { ord/gte[a, b] }
fun max[s: set Natural]: lone Natural { ord/max[s] }
fun min[s: set Natural]: lone Natural { ord/min[s] }
