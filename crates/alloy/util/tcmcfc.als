// CTL with a fairness set.
module util/tcmcfc[S]
open util/ctl_fair[S]

fact { Part.Roots = ks_s0 and Part.Edges = ks_sigma }
