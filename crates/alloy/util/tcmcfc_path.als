// CTL with a fairness set, over one path.
module util/tcmcfc_path[S]
open util/ctl_fair[S]
open util/ctl_path[S]
