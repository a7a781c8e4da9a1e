// The part is a set of steps that can all be reached, along one another, from one initial state.
module util/ctl_subgraph[S]
open util/ctl_part[S]

sig Transition { transFrom, transTo: one S }

fact { no disj a, b: Transition | a.transFrom = b.transFrom and a.transTo = b.transTo }
fact { one Part.Roots and Part.Roots in ks_s0 and subState in Part.Roots.*subSigma }
fact { subSigma in ks_sigma and Part.Edges = subSigma }

fun subState: set S { Part.Roots + Transition.(transFrom + transTo) }
fun subSigma: S -> S { ~transFrom.transTo }
