// Sequences as relations from `seq/Int`. The keyword `seq` opens this module as `seq`.
module util/sequniv

private let above[i] = i.^fun/next
private let below[i] = ^fun/next.i
private let greatest[indices] = indices - below[indices]
private let least[indices] = indices - above[indices]

pred isSeq[s: Int -> univ] { s in seq/Int -> lone univ and s.univ - s.univ.fun/next in 0 }
pred isEmpty[s: Int -> univ] { no s }
pred hasDups[s: Int -> univ] { #(seq/Int.s) < #(s.univ) }

fun elems[s: Int -> univ]: set Int.s { seq/Int.s }
fun inds[s: Int -> univ]: set Int { s.univ }
fun first[s: Int -> univ]: lone Int.s { s[0] }
fun last[s: Int -> univ]: lone Int.s { s[greatest[s.univ]] }
fun lastIdx[s: Int -> univ]: lone Int { greatest[s.univ] }
// Empty when `s` is full.
fun afterLastIdx[s: Int -> univ]: lone Int { least[seq/Int - s.univ] }

fun indsOf[s: Int -> univ, e: univ]: set Int { s.e }
fun idxOf[s: Int -> univ, e: univ]: lone Int { least[s.e] }
fun lastIdxOf[s: Int -> univ, e: univ]: lone Int { greatest[s.e] }

fun rest[s: Int -> univ]: s { seq/Int <: fun/next.s }
fun butlast[s: Int -> univ]: s { (seq/Int - greatest[s.univ]) <: s }

// A full sequence comes back unchanged.
fun add[s: Int -> univ, e: univ]: s + seq/Int -> e { s + least[seq/Int - s.univ] -> e }
fun setAt[s: Int -> univ, i: Int, e: univ]: s + seq/Int -> e { s ++ i -> e }

// `insert` and `append` drop what does not fit.
fun insert[s: Int -> univ, i: Int, e: univ]: s + seq/Int -> e {
  seq/Int <: (below[i] <: s + i -> e + ~fun/next.((i + above[i]) <: s))
}
fun delete[s: Int -> univ, i: Int]: s { below[i] <: s + fun/next.(above[i] <: s) }
fun append[s1, s2: Int -> univ]: s1 + s2 {
  no s1 implies s2 else s1 + { new, old: seq/Int | int[new] fun/sub int[old] fun/sub 1 in greatest[s1.univ] }.s2
}
// Both ends are included.
fun subseq[s: Int -> univ, from, to: Int]: s {
  { new, old: seq/Int | int[old] fun/sub int[new] = int[from] }.((seq/Int - above[to]) <: s)
}
