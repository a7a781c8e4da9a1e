// CTL by transitive closure. A formula is the set of states where it holds.
module util/tcmc[S]
open util/kripke[S]

fun not_ctl[p: S]: set S { S - p }
fun and_ctl[p, q: S]: set S { p & q }
fun or_ctl[p, q: S]: set S { p + q }
fun imp_ctl[p, q: S]: set S { S - p + q }

fun ex[p: S]: set S { ks_sigma.p }
fun ef[p: S]: set S { p + ^ks_sigma.p }
fun eu[p, q: S]: set S { q + ^(p <: ks_sigma).q }
fun eg[p: S]: set S { let paths = ^(p <: ks_sigma :> p) | paths.{ s: S | s -> s in paths } }

fun ax[p: S]: set S { S - ex[S - p] }
fun ag[p: S]: set S { S - ef[S - p] }
fun af[p: S]: set S { S - eg[S - p] }
fun au[p, q: S]: set S { S - eg[S - q] - eu[S - q, S - p - q] }

pred ctl_mc[p: S] { all s: ks_s0 | s in p }
