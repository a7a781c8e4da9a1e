// Properties of binary relations.
module util/relation

fun dom[r: univ -> univ]: set r.univ { r.univ }
fun ran[r: univ -> univ]: set univ.r { univ.r }

// Each atom of `s` has at least, at most or exactly one image.
pred total[r: univ -> univ, s: set univ] { s in r.univ }
pred functional[r: univ -> univ, s: set univ] { all x: s | lone x.r }
pred function[r: univ -> univ, s: set univ] { all x: s | one x.r }

// Each atom of `s` has at least, at most or exactly one preimage.
pred surjective[r: univ -> univ, s: set univ] { s in univ.r }
pred injective[r: univ -> univ, s: set univ] { all x: s | lone r.x }
pred bijective[r: univ -> univ, s: set univ] { all x: s | one r.x }
pred bijection[r: univ -> univ, d, c: set univ] { function[r, d] and bijective[r, c] }

pred reflexive[r: univ -> univ, s: set univ] { s <: iden in r }
pred irreflexive[r: univ -> univ] { no r & iden }
pred symmetric[r: univ -> univ] { ~r in r }
pred antisymmetric[r: univ -> univ] { r & ~r in iden }
pred transitive[r: univ -> univ] { r.r in r }
pred acyclic[r: univ -> univ, s: set univ] { all x: s | x not in x.^r }
pred complete[r: univ -> univ, s: univ] { all disj x, y: s | x -> y in r + ~r }

pred preorder[r: univ -> univ, s: set univ] { reflexive[r, s] and transitive[r] }
pred equivalence[r: univ -> univ, s: set univ] { preorder[r, s] and symmetric[r] }
pred partialOrder[r: univ -> univ, s: set univ] { preorder[r, s] and antisymmetric[r] }
pred totalOrder[r: univ -> univ, s: set univ] { partialOrder[r, s] and complete[r, s] }
