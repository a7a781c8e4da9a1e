// Only the paths that visit `fc` infinitely often count.
module util/ctl_fair[S]
open util/ctl_part[S]

fact { Part.Live = eg[S] }

fun fc: set S { Part.Fair }
pred ctlfc_mc[p: S] { Part.Roots in p }
