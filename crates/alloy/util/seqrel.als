// Sequences as relations from `SeqIdx`, whose scope bounds their length.
module util/seqrel[elem]
open util/ordering[SeqIdx] as ord

sig SeqIdx {}

fun firstIdx: SeqIdx { ord/first }
fun finalIdx: SeqIdx { ord/last }

pred isSeq[s: SeqIdx -> elem] { s in SeqIdx -> lone elem and (ord/next).(s.elem) in s.elem }
pred isEmpty[s: SeqIdx -> elem] { no s }
pred hasDups[s: SeqIdx -> elem] { #(SeqIdx.s) < #(s.elem) }

fun elems[s: SeqIdx -> elem]: set elem { SeqIdx.s }
fun inds[s: SeqIdx -> elem]: set SeqIdx { s.elem }
fun first[s: SeqIdx -> elem]: lone elem { s[ord/first] }
fun last[s: SeqIdx -> elem]: lone elem { s[lastIdx[s]] }
fun lastIdx[s: SeqIdx -> elem]: lone SeqIdx { ord/max[s.elem] }
// Empty when `s` is full.
fun afterLastIdx[s: SeqIdx -> elem]: lone SeqIdx { ord/min[SeqIdx - s.elem] }

fun indsOf[s: SeqIdx -> elem, e: elem]: set SeqIdx { s.e }
fun idxOf[s: SeqIdx -> elem, e: elem]: lone SeqIdx { ord/min[s.e] }
fun lastIdxOf[s: SeqIdx -> elem, e: elem]: lone SeqIdx { ord/max[s.e] }

fun rest[s: SeqIdx -> elem]: SeqIdx -> elem { (ord/next).s }
fun butlast[s: SeqIdx -> elem]: SeqIdx -> elem { (SeqIdx - lastIdx[s]) <: s }

// A full sequence comes back unchanged.
fun add[s: SeqIdx -> elem, e: elem]: SeqIdx -> elem { s + afterLastIdx[s] -> e }
fun setAt[s: SeqIdx -> elem, i: SeqIdx, e: elem]: SeqIdx -> elem { s ++ i -> e }

// `insert` and `append` drop what does not fit.
fun insert[s: SeqIdx -> elem, i: SeqIdx, e: elem]: SeqIdx -> elem {
  ord/prevs[i] <: s + i -> e + (ord/prev).((i + ord/nexts[i]) <: s)
}
fun delete[s: SeqIdx -> elem, i: SeqIdx]: SeqIdx -> elem { ord/prevs[i] <: s + (ord/next).(ord/nexts[i] <: s) }
fun append[s1, s2: SeqIdx -> elem]: SeqIdx -> elem {
  no s1 implies s2 else s1 + shift[lastIdx[s1].(ord/next)].s2
}
// Both ends are included.
fun subseq[s: SeqIdx -> elem, from, to: SeqIdx]: SeqIdx -> elem {
  ~(shift[from]).((SeqIdx - ord/nexts[to]) <: s)
}

// Relates each index to the one that lands on it when the first index moves to `start`.
private fun shift[start: SeqIdx]: SeqIdx -> SeqIdx {
  { new, old: SeqIdx | some i: start | new in i + ord/nexts[i] and #(ord/prevs[new] - ord/prevs[i]) = #ord/prevs[old] }
}
