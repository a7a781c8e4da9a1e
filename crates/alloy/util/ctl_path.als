// The part is one path or lasso from an initial state.
module util/ctl_path[S]
open util/ctl_part[S]

sig PathNode { nextNode: lone PathNode, nodeState: disj one S }
private one sig Head in PathNode {}

fact { PathNode in Head.*nextNode and Head.nodeState in ks_s0 and pathSigma in ks_sigma }
fact { Part.Roots = Head.nodeState and Part.Edges = pathSigma }

fun pathState: set S { PathNode.nodeState }
fun pathSigma: S -> S { ~nodeState.nextNode.nodeState }
pred finitePath { some node: PathNode | no node.nextNode }
