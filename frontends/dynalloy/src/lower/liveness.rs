//! Which slots may be read before they are next written.

use alnico_ir::{Model, TermId, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flat::{Flat, LoopId, Node, SlotId};

type Slots = FxHashSet<SlotId>;

#[derive(Default)]
pub(crate) struct Liveness {
    /// Slots that may be read, at some loop head or at the end, before they are next written.
    pub live: Slots,
    pub written: Slots,
    pub written_outside_loops: Slots,
    /// Slots whose first value the postcondition reads.
    pub remembered: Slots,
}

struct Analysis<'a> {
    model: &'a Model,
    flat: &'a Flat,
    result: Liveness,
    /// What each loop's body reads before it writes it.
    exposed: FxHashMap<LoopId, Slots>,
}

pub(crate) fn analyse(model: &Model, flat: &Flat) -> Liveness {
    let reads = |of_next| {
        flat.post
            .into_iter()
            .flat_map(|post| flat.reads(model, post))
            .filter(move |read| read.1 == of_next)
            .map(|read| read.0)
    };
    let result = Liveness {
        live: reads(true).collect(),
        written: Slots::default(),
        written_outside_loops: Slots::default(),
        remembered: reads(false).collect(),
    };
    let mut analysis = Analysis { model, flat, result, exposed: FxHashMap::default() };
    analysis.before(&flat.body, reads(true).collect(), Pass::Outside);
    analysis.result
}

/// The slots that `node` may read before it writes them.
pub(crate) fn read_first(model: &Model, flat: &Flat, node: &Node) -> Slots {
    Analysis { model, flat, result: Liveness::default(), exposed: FxHashMap::default() }.before(
        node,
        Slots::default(),
        Pass::Exposing,
    )
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Outside,
    InLoop,
    /// Only finds what a body reads first, so it need not go round inner loops.
    Exposing,
}

impl Analysis<'_> {
    /// The slots that are live before `node`, given those that are live after it.
    fn before(&mut self, node: &Node, mut live: Slots, pass: Pass) -> Slots {
        with_stack(|| match node {
            Node::Step(step) => {
                for slot in step.writes() {
                    live.remove(&slot);
                    self.result.written.insert(slot);
                    self.result.written_outside_loops.extend((pass == Pass::Outside).then_some(slot));
                }
                let arguments = step.label.iter().flat_map(|label| &label.arguments).map(|(_, value)| *value);
                self.reading(step.defined.iter().map(|(_, value)| *value).chain([step.guard]).chain(arguments), live)
            }
            Node::Sequence(parts) => parts.iter().rev().fold(live, |live, part| self.before(part, live, pass)),
            Node::Choice(parts) => parts.iter().flat_map(|part| self.before(part, live.clone(), pass)).collect(),
            Node::If(condition, _, parts) => {
                let live = parts.iter().flat_map(|part| self.before(part, live.clone(), pass)).collect();
                self.reading([*condition], live)
            }
            Node::Call(label, _, body) => {
                let live = self.before(body, live, pass);
                self.reading(label.arguments.iter().map(|(_, value)| *value), live)
            }
            Node::Loop(id, condition, body) => {
                if !self.exposed.contains_key(id) {
                    let exposed = self.before(body, Slots::default(), Pass::Exposing);
                    self.exposed.insert(*id, exposed);
                }
                live.extend(&self.exposed[id]);
                let at_head = self.reading(*condition, live);
                if pass != Pass::Exposing {
                    self.result.live.extend(&at_head);
                    self.before(body, at_head.clone(), Pass::InLoop);
                }
                at_head
            }
        })
    }

    fn reading(&self, terms: impl IntoIterator<Item = TermId>, mut live: Slots) -> Slots {
        let reads = terms.into_iter().flat_map(|term| self.flat.reads(self.model, term));
        live.extend(reads.filter(|(_, is_next)| !is_next).map(|(slot, _)| slot));
        live
    }
}
