// A total order on the atoms of `elem`.
module util/ordering[exactly elem]

private one sig Ord { First: set elem, Next: elem -> elem } { pred/totalOrder[elem, First, Next] }

fun first: one elem { Ord.First }
fun last: one elem { elem - Ord.Next.elem }
fun next: elem -> elem { Ord.Next }
fun prev: elem -> elem { ~(Ord.Next) }

// The atoms strictly after, or before, some atom of `e`.
fun nexts[e: elem]: set elem { e.^(Ord.Next) }
fun prevs[e: elem]: set elem { ^(Ord.Next).e }

pred lt[a, b: elem] { a in ^(Ord.Next).b }
pred gt[a, b: elem] { a in b.^(Ord.Next) }
pred lte[a, b: elem] { a = b or a in ^(Ord.Next).b }
pred gte[a, b: elem] { a = b or a in b.^(Ord.Next) }

fun larger[a, b: elem]: elem { a in ^(Ord.Next).b implies b else a }
fun smaller[a, b: elem]: elem { a in ^(Ord.Next).b implies a else b }
fun max[s: set elem]: lone elem { s - ^(Ord.Next).s }
fun min[s: set elem]: lone elem { s - s.^(Ord.Next) }

assert correct { one Ord.First and no Ord.Next.(Ord.First) and elem = Ord.First.*(Ord.Next) }
