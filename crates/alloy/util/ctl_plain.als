// Every path counts.
module util/ctl_plain[S]
open util/ctl_part[S]

fact { Part.Live = S and Part.Fair = S }

pred ctl_mc[p: S] { Part.Roots in p }
