// A graph of states, for the CTL modules. The model says which states are initial and which steps exist.
module util/kripke[S]

private one sig Graph { Initial: some S, Steps: S -> S }

fun ks_s0: set S { Graph.Initial }
fun ks_sigma: S -> S { Graph.Steps }
