// CTL with a fairness set, over one connected subgraph.
module util/tcmcfc_subgraph[S]
open util/ctl_fair[S]
open util/ctl_subgraph[S]
