// A file system of inodes. A directory maps names to inodes. A file owns disk blocks and may have several names, its
// hard links; its inode and blocks are freed when the last name goes. A directory has one name, and must be empty to
// be removed.

sig Name, Block {}

sig Inode {
  var entries: Name -> lone Inode,
  var blocks: set Block
}
one sig Root extends Inode {}

// An inode that is in neither is free.
var sig Dirs, Files in Inode {}

// The seeded bug: removing any name of a file frees it. Each command's scope turns it on or off.
lone sig Bug {}

fun children: Inode -> Inode { { d, i: Inode | some d.entries.i } }

pred isNew[d: Inode, n: Name] { d in Dirs and no n.(d.entries) }

pred init {
  Dirs = Root
  no Files
  no entries
  no blocks
}

pred makeDir[d: Inode, n: Name, i: Inode] {
  isNew[d, n] and i not in Dirs + Files
  entries' = entries + d -> n -> i
  Dirs' = Dirs + i
  Files' = Files and blocks' = blocks
}

// Names a file. If the inode is free this creates the file, and otherwise it is a hard link.
pred link[d: Inode, n: Name, i: Inode] {
  isNew[d, n] and i not in Dirs
  entries' = entries + d -> n -> i
  Files' = Files + i
  Dirs' = Dirs and blocks' = blocks
}

pred grow[i: Inode, b: Block] {
  i in Files and no blocks.b
  blocks' = blocks + i -> b
  entries' = entries and Dirs' = Dirs and Files' = Files
}

pred remove[d: Inode, n: Name, i: Inode] {
  d -> n -> i in entries and no i.entries
  entries' = entries - d -> n -> i
  let freed = (entries.i = d -> n or some Bug) implies i else none {
    Dirs' = Dirs - freed
    Files' = Files - freed
    blocks' = blocks - freed -> Block
  }
}

pred idle {
  entries' = entries and blocks' = blocks and Dirs' = Dirs and Files' = Files
}

fact Behaviour {
  init
  always (idle or (some i: Inode, b: Block | grow[i, b])
    or some d: Inode, n: Name, i: Inode | makeDir[d, n, i] or link[d, n, i] or remove[d, n, i])
}

// A file with contents is linked from two directories.
run Shared { eventually some f: Files | some f.blocks and not lone children.f } for 3 but 0 Bug, 6 steps expect 1

assert NoDanglingName { always Inode.children in Dirs + Files }
check NoDanglingName for 3 but 0 Bug, 6 steps expect 0
NoDanglingNameBug: check NoDanglingName for 3 but exactly 1 Bug, 6 steps expect 1

// Nothing is in use that no path leads to.
assert NoLeak { always Dirs + Files + blocks.Block in Root.*children }
check NoLeak for 3 but 0 Bug, 6 steps expect 0
