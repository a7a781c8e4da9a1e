// Arithmetic and order on `Int`. Every module opens this one.
module util/integer

fun plus[a, b: Int]: Int { a fun/add b }
fun add[a, b: Int]: Int { a fun/add b }
fun minus[a, b: Int]: Int { a fun/sub b }
fun sub[a, b: Int]: Int { a fun/sub b }
fun mul[a, b: Int]: Int { a fun/mul b }
fun div[a, b: Int]: Int { a fun/div b }
fun rem[a, b: Int]: Int { a fun/rem b }
fun negate[a: Int]: Int { 0 fun/sub a }
fun signum[a: Int]: Int { a > 0 implies 1 else (a < 0 implies -1 else 0) }

pred eq[a, b: Int] { int[a] = int[b] }
pred lt[a, b: Int] { a < b }
pred gt[a, b: Int] { a > b }
pred lte[a, b: Int] { a <= b }
pred gte[a, b: Int] { a >= b }
pred zero[a: Int] { a = 0 }
pred pos[a: Int] { a > 0 }
pred neg[a: Int] { a < 0 }
pred nonpos[a: Int] { a <= 0 }
pred nonneg[a: Int] { a >= 0 }

fun larger[a, b: Int]: Int { a < b implies int[b] else int[a] }
fun smaller[a, b: Int]: Int { a < b implies int[a] else int[b] }

fun max: one Int { fun/max }
fun min: one Int { fun/min }
fun next: Int -> Int { fun/next }
fun prev: Int -> Int { ~fun/next }
fun nexts[s: Int]: set Int { s.^fun/next }
fun prevs[s: Int]: set Int { ^fun/next.s }
fun max[s: set Int]: lone Int { s - ^fun/next.s }
fun min[s: set Int]: lone Int { s - s.^fun/next }

// The position of `e` along `next`, from 0, and the atoms of `s` at position `i`.
fun elem2int[e: univ, next: univ -> univ]: lone Int { #(^next.e) }
fun int2elem[i: Int, next: univ -> univ, s: set univ]: lone s { { e: s | #(^next.e) = int[i] } }
