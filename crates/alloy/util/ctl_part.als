// CTL over a part of the graph, along fair paths: what the variants of `util/tcmc` share.
module util/ctl_part[S]
open util/kripke[S]

// A path follows `Edges`, may stop only in `Live`, and if it is infinite visits `Fair` again and again.
one sig Part { Roots, Live, Fair: set S, Edges: S -> S }

fun initialState: set S { ks_s0 }
fun nextState: S -> S { ks_sigma }

fun not_[p: S]: set S { S - p }
fun and_[p, q: S]: set S { p & q }
fun or_[p, q: S]: set S { p + q }
fun imp_[p, q: S]: set S { S - p + q }

fun ex[p: S]: set S { Part.Edges.(p & Part.Live) }
fun ef[p: S]: set S { eu[S, p] }
fun eu[p, q: S]: set S { S & *(p <: Part.Edges).(q & Part.Live) }
fun eg[p: S]: set S { let paths = ^(p <: Part.Edges :> p) | paths.{ s: Part.Fair | s -> s in paths } }

fun ax[p: S]: set S { S - ex[S - p] }
fun ag[p: S]: set S { S - ef[S - p] }
fun af[p: S]: set S { S - eg[S - p] }
fun au[p, q: S]: set S { S - eg[S - q] - eu[S - q, S - p - q] }
