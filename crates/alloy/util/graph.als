// Shapes of a graph on `node`. Edges lead away from roots.
module util/graph[node]
open util/relation as rel

pred undirected[r: node -> node] { rel/symmetric[r] }
pred noSelfLoops[r: node -> node] { rel/irreflexive[r] }
pred dag[r: node -> node] { rel/acyclic[r, node] }

pred rootedAt[r: node -> node, root: node] { node in root.*r }
pred weaklyConnected[r: node -> node] { node -> node in *(r + ~r) }
pred stronglyConnected[r: node -> node] { node -> node in *r }
pred ring[r: node -> node] { rel/function[r, node] and stronglyConnected[r] }

pred forest[r: node -> node] { dag[r] and rel/injective[r, node] }
pred tree[r: node -> node] { forest[r] and lone node - univ.r }
pred treeRootedAt[r: node -> node, root: node] { forest[r] and rootedAt[r, root] }

fun roots[r: node -> node]: set node { node - node.^r }
fun leaves[r: node -> node]: set node { node - ^r.node }
fun innerNodes[r: node -> node]: set node { node & ^r.node }
