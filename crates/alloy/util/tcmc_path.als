// CTL over one path, so that a counterexample is a path.
module util/tcmc_path[S]
open util/ctl_plain[S]
open util/ctl_path[S]
