// Sequences as atoms. An update is a predicate, and holds only if its result exists as an atom.
module util/sequence[elem]
open util/ordering[SeqIdx] as ord

sig SeqIdx {}
sig Seq { seqElems: SeqIdx -> lone elem } { (ord/next).(seqElems.elem) in seqElems.elem }

fact canonical { no disj s, t: Seq | s.seqElems = t.seqElems }

fun firstIdx: SeqIdx { ord/first }
fun finalIdx: SeqIdx { ord/last }

fun at[s: Seq, i: SeqIdx]: lone elem { s.seqElems[i] }
fun elems[s: Seq]: set elem { s.seqElems[SeqIdx] }
fun inds[s: Seq]: set SeqIdx { s.seqElems.elem }
fun first[s: Seq]: lone elem { s.seqElems[ord/first] }
fun last[s: Seq]: lone elem { s.seqElems[lastIdx[s]] }
fun lastIdx[s: Seq]: lone SeqIdx { ord/max[inds[s]] }
// Empty when `s` is full.
fun afterLastIdx[s: Seq]: lone SeqIdx { ord/min[SeqIdx - inds[s]] }

fun indsOf[s: Seq, e: elem]: set SeqIdx { s.seqElems.e }
fun idxOf[s: Seq, e: elem]: lone SeqIdx { ord/min[s.seqElems.e] }
fun lastIdxOf[s: Seq, e: elem]: lone SeqIdx { ord/max[s.seqElems.e] }

pred isEmpty[s: Seq] { no s.seqElems }
pred hasDups[s: Seq] { some e: elem | not lone s.seqElems.e }
pred startsWith[s, prefix: Seq] { inds[prefix] <: s.seqElems = prefix.seqElems }

pred noDuplicates { no s: Seq | hasDups[s] }
pred allExist {
  some s: Seq | no s.seqElems
  all s: Seq, e: elem | some afterLastIdx[s] implies some out: Seq | this/add[s, e, out]
}
pred allExistNoDuplicates {
  noDuplicates
  some s: Seq | no s.seqElems
  all s: Seq, e: elem - elems[s] | some afterLastIdx[s] implies some out: Seq | this/add[s, e, out]
}

pred rest[s, r: Seq] { some s.seqElems and r.seqElems = (ord/next).(s.seqElems) }
pred add[s: Seq, e: elem, out: Seq] { some afterLastIdx[s] and out.seqElems = s.seqElems + afterLastIdx[s] -> e }
pred setAt[s: Seq, i: SeqIdx, e: elem, out: Seq] { out.seqElems = s.seqElems ++ i -> e }
pred insert[s: Seq, i: SeqIdx, e: elem, out: Seq] {
  some afterLastIdx[s]
  out.seqElems = ord/prevs[i] <: s.seqElems + i -> e + (ord/prev).((i + ord/nexts[i]) <: s.seqElems)
}

// All of `source` appears in `dest` from `start` on.
pred copy[source, dest: Seq, start: SeqIdx] { inds[source] <: tail[dest, start] = source.seqElems }
pred append[s1, s2, out: Seq] { startsWith[out, s1] and tail[out, afterLastIdx[s1]] = s2.seqElems }
// Both ends are included.
pred subseq[s, sub: Seq, from, to: SeqIdx] {
  ord/lte[from, to] and to in inds[s] and sub.seqElems = shift[from].((to + ord/prevs[to]) <: s.seqElems)
}

private fun tail[s: Seq, start: SeqIdx]: SeqIdx -> elem { shift[start].(s.seqElems) }

// Relates each index to the one that it lands on when the first index moves to `start`.
private fun shift[start: SeqIdx]: SeqIdx -> SeqIdx {
  { old, new: SeqIdx | some i: start | new in i + ord/nexts[i] and #(ord/prevs[new] - ord/prevs[i]) = #ord/prevs[old] }
}
