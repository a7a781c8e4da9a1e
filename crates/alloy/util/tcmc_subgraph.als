// CTL over one connected subgraph.
module util/tcmc_subgraph[S]
open util/ctl_plain[S]
open util/ctl_subgraph[S]
