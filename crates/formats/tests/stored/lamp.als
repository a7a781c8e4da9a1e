one sig Lamp {}
var sig Lit in Lamp {}
pred on[l: Lamp] { no Lit and Lit' = l }
pred off { some Lit and no Lit' }
fact { no Lit and always (off or some l: Lamp | on[l]) }
check StaysDark { all l: Lamp | always l not in Lit }
check Vacuous { always (#Lit > 1 implies no Lit) }
run StartsLit { some Lit }
