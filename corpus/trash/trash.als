// A file system with a trash can. Deleting a file moves it to the trash, where it stays until it is restored or the
// trash is emptied.

var sig File {}
var sig Trash in File {}

pred delete[f: File] {
  f not in Trash
  Trash' = Trash + f
  File' = File
}

pred restore[f: File] {
  f in Trash
  Trash' = Trash - f
  File' = File
}

pred empty {
  some Trash
  no Trash'
  File' = File - Trash
}

pred idle {
  Trash' = Trash
  File' = File
}

fact Behaviour {
  no Trash
  always (idle or empty or some f: File | delete[f] or restore[f])
}

// A file never vanishes without passing through the trash.
check NoSuddenLoss {
  all f: File | always (f not in File implies once f in Trash)
} for 5 but 1.. steps expect 0

// It is not true that a deleted file can always be had back, and the counterexample shows why.
check DeletionIsHarmless {
  all f: File | always (delete[f] implies always f in File)
} for 1 expect 1
