//! The names that properties use, and the facts that tie them to the step relation under each method.

use alnico_syntax::ast::{BinaryOp, Binder, Decl, Expr, Multiplicity, ParagraphKind, Sig, UnaryOp};
use itertools::Itertools;

use super::control::{at_most_one, events_of_kind};
use super::{Clock, Facade, Lowering, part};
use crate::check::chart::{Kind, NodeId, ROOT};
use crate::names::{
    BEHAVIOUR, Control, INITIAL, INVARIANT, SNAPSHOT, STABLE, STEP, enabled_spellings, internal, step_name,
};
use crate::{Method, make};

impl Lowering<'_> {
    pub(super) fn define_vocabulary(&mut self) {
        let chart = self.chart;
        self.define_snapshot();
        for (name, is_step) in [(INITIAL, false), (STEP, true), (INVARIANT, false)] {
            let is_needed = self.needs.method == Method::Tcmc || self.needs.method == Method::Traces && is_step;
            if is_needed || self.is_wanted(name) {
                self.facade(name, &internal(name), ROOT, is_step);
            }
        }
        for transition in chart.all(Kind::is_transition) {
            let name = &chart[transition].generated;
            let enabled = enabled_spellings(name).map(|name| (name, "pre", false));
            for (name, role, is_step) in enabled.into_iter().chain([(step_name(name), "trans", true)]) {
                if self.is_wanted(&name) {
                    self.facade(&name, &part(chart, transition, role), transition, is_step);
                }
            }
        }
        if self.is_wanted("DshIds") {
            let sigs = chart.nodes.values().filter_map(|node| node.index()).unique_by(|index| &index.text);
            let all = make::union(sigs.map(|index| Expr::name(index.clone())));
            self.out.paragraphs.push(make::abbreviation("DshIds", all.unwrap_or_else(|| make::name("none"))));
        }
        self.define_axioms();
        self.out.paragraphs.push(make::fact(BEHAVIOUR, self.behaviour_fact()));
        let is_surveyed = self.needs.is_surveyed;
        for node in chart.all(|kind| kind.is_state() || kind.is_transition()).filter(|_| is_surveyed) {
            self.pred(&part(chart, node, "reached"), ROOT, self.controls.holds(node, &[], Clock::Now));
        }
    }

    fn is_wanted(&self, name: &str) -> bool {
        self.needs.mentioned.contains(name) && !self.needs.declared.contains(name)
    }

    fn define_snapshot(&mut self) {
        let mut fields = self.snapshot_fields();
        let is_atom = self.needs.method != Method::Electrum;
        let mut derived = Vec::new();
        for name in self.needs.mentioned.iter().sorted().filter(|name| self.is_wanted(name)) {
            if name == STABLE {
                let is_stable = self.controls.is_stable(if is_atom { Clock::At("this") } else { Clock::Now });
                derived.push((name, make::choose(is_stable, make::name("boolean/True"), make::name("boolean/False"))));
            } else if let Some((control, level)) = Control::parse(name)
                && self.controls.members(control, level).is_empty()
            {
                derived.push((name, make::none(level)));
            }
        }
        if is_atom {
            fields
                .extend(derived.into_iter().map(|(name, value)| Decl { is_defined: true, ..make::decl(name, value) }));
            let sig = Sig { names: vec![make::ident(SNAPSHOT)], fields, ..Sig::default() };
            return self.out.paragraphs.push(make::paragraph(ParagraphKind::Sig(sig)));
        }
        let stored = fields.iter().flat_map(|field| &field.names).map(|name| (&name.text, Clock::Now.read(&name.text)));
        self.out.paragraphs.extend(stored.chain(derived).map(|(name, value)| make::abbreviation(name, value)));
    }

    fn facade(&mut self, name: &str, definition: &str, node: NodeId, is_step: bool) {
        let mut parameters = self.chart.parameters(node);
        if self.needs.method != Method::Electrum {
            parameters.insert(0, snapshots(if is_step { &["s", "sn"] } else { &["s"] }));
            self.out.interface.facades.push(Facade { name: name.into(), is_step });
        }
        let body = make::call(definition, self.chart.arguments(node));
        self.out.paragraphs.push(make::function(make::ident(name), parameters, None, body));
    }

    fn behaviour_fact(&self) -> Expr {
        let (initial, step) = (make::name(&internal(INITIAL)), make::name(&internal(STEP)));
        let [s, sn] = ["s", "sn"].map(make::name);
        match self.needs.method {
            Method::Electrum => make::all_of([initial, make::unary(UnaryOp::Always, step)]),
            // The command's kind of time has the steps along the path.
            Method::Traces => {
                let closes = make::call(STEP, vec![path("last"), path("back")]);
                make::all_of([initial, make::implies(make::some(path("back")), closes)])
            }
            Method::Tcmc => {
                let set = |variables, body| make::binder(Binder::Comprehension, vec![snapshots(variables)], body);
                let fields = self.snapshot_fields().into_iter().flat_map(|field| field.names);
                let same = fields
                    .map(|field| make::equal(Clock::At("s").read(&field.text), Clock::At("sn").read(&field.text)));
                make::all_of([
                    make::equal(self.graph("ks_s0"), set(&["s"], make::call(INITIAL, vec![s.clone()]))),
                    make::equal(self.graph("ks_sigma"), set(&["s", "sn"], make::call(STEP, vec![s.clone(), sn]))),
                    make::binder(Binder::All, vec![snapshots(&["s"])], make::call(INVARIANT, vec![s])),
                    make::binder(
                        Binder::No,
                        vec![Decl { is_disjoint: true, ..snapshots(&["s", "sn"]) }],
                        make::all_of(same),
                    ),
                ])
            }
        }
    }

    /// The significance axioms.
    fn define_axioms(&mut self) {
        type Axiom = fn(&Lowering) -> Expr;
        let axioms: [(&str, Axiom); 5] = [
            ("dsh_reachability", |this| this.reachability()),
            ("dsh_enough_operations", |this| this.enough_operations()),
            ("dsh_complete_big_steps", |this| this.complete_big_steps()),
            ("dsh_strong_no_stutter", |this| this.no_stutter()),
            ("dsh_single_event", |this| this.single_event()),
        ];
        for (name, axiom) in axioms {
            if self.is_wanted(name) {
                self.pred(name, ROOT, axiom(self));
            }
        }
    }

    fn reachability(&self) -> Expr {
        let reached = make::join(self.graph("ks_s0"), make::unary(UnaryOp::ReflexiveClosure, self.graph("ks_sigma")));
        make::all_of((self.needs.method == Method::Tcmc).then(|| make::within(make::name(SNAPSHOT), reached)))
    }

    fn enough_operations(&self) -> Expr {
        let is_taken = |transition| match self.needs.method {
            Method::Electrum => make::unary(UnaryOp::Eventually, self.controls.holds(transition, &[], Clock::Now)),
            method => {
                let all = make::name(SNAPSHOT);
                let targets = if method == Method::Tcmc { make::join(all, self.graph("ks_sigma")) } else { all };
                make::binder(
                    Binder::Some,
                    vec![make::decl("s", targets)],
                    self.controls.holds(transition, &[], Clock::At("s")),
                )
            }
        };
        make::all_of(self.chart.all(Kind::is_transition).map(is_taken))
    }

    fn complete_big_steps(&self) -> Expr {
        let (ends, goes_on) = match self.needs.method {
            Method::Electrum => return make::all_of([]),
            Method::Traces => {
                let step = make::call(STEP, vec![make::name("s"), make::name("sn")]);
                (path("last"), make::binder(Binder::Some, vec![snapshots(&["sn"])], step))
            }
            Method::Tcmc => (make::name(SNAPSHOT), make::some(make::join(make::name("s"), self.graph("ks_sigma")))),
        };
        let body = make::any_of([self.controls.is_stable(Clock::At("s")), goes_on]);
        make::binder(Binder::All, vec![make::decl("s", ends)], body)
    }

    fn no_stutter(&self) -> Expr {
        let moves = |clock| make::not(self.controls.is_empty(Control::Taken, clock));
        let initial = match self.needs.method {
            Method::Electrum => return make::unary(UnaryOp::Always, moves(Clock::Next)),
            Method::Traces => path("first"),
            Method::Tcmc => self.graph("ks_s0"),
        };
        let later = make::binary(BinaryOp::Difference, make::name(SNAPSHOT), initial);
        make::binder(Binder::All, vec![make::decl("s", later)], moves(Clock::At("s")))
    }

    fn single_event(&self) -> Expr {
        let is_single = |clock: Clock| {
            let levels = self.controls.levels(Control::Events).filter(|level| self.controls.has_events(*level, true));
            at_most_one(levels.map(|level| events_of_kind(clock.read(&Control::Events.name(level)), true)).collect())
        };
        match self.needs.method {
            Method::Electrum => make::unary(UnaryOp::Always, is_single(Clock::Now)),
            _ => make::binder(Binder::All, vec![snapshots(&["s"])], is_single(Clock::At("s"))),
        }
    }

    fn graph(&self, name: &str) -> Expr {
        make::name(&format!("{}/{name}", self.needs.graph))
    }
}

fn snapshots(variables: &[&str]) -> Decl {
    let bound = make::counted(Multiplicity::One, make::name(SNAPSHOT));
    Decl::new(variables.iter().map(|variable| make::ident(variable)).collect(), bound)
}

fn path(name: &str) -> Expr {
    make::name(&format!("{SNAPSHOT}/{name}"))
}
