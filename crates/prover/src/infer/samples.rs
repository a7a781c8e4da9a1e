//! The states that any invariant must allow, and the shortest lemmas that are true of them.

use std::rc::Rc;

use itertools::Itertools;

use super::candidates::PLAIN;
use super::instance::State;
use super::lemma::Lemma;
use super::template::Template;
use crate::system::System;

/// A state that shows nothing new to the templates with this many variables is no use as a sample.
const TELLING_VARIABLES: usize = 2;
const MAX_TEMPLATES: usize = 250;

/// How large a lemma may be.
#[derive(Clone, Copy, Debug)]
pub struct Language {
    pub variables: usize,
    /// Of all its atoms together.
    pub weight: usize,
}

pub struct Samples {
    language: Language,
    /// Those with fewer variables come first.
    templates: Vec<Template>,
    /// Each with whether it is known to be reachable. The others follow from a state that no lemma of the language tells
    /// from the samples.
    states: Vec<(Rc<State>, bool)>,
}

impl Samples {
    pub fn new(system: &mut System, language: Language) -> Samples {
        let mut samples = Samples { language, templates: Vec::new(), states: Vec::new() };
        samples.widen(system, language);
        samples
    }

    /// Goes on to a larger language, with just the reachable states.
    pub fn widen(&mut self, system: &mut System, language: Language) {
        self.language = language;
        self.states.retain(|&(_, is_reachable)| is_reachable);
        for template in &mut self.templates {
            template.forget();
        }
        let sorts =
            system.features.iter().flat_map(|feature| feature.sorts.iter().copied()).sorted().dedup().collect_vec();
        let lists =
            (0..=language.variables).flat_map(|count| sorts.iter().copied().combinations_with_replacement(count));
        for list in lists.take(MAX_TEMPLATES).skip(self.templates.len()) {
            self.templates.push(Template::new(list, &mut system.logic, &system.features));
        }
    }

    /// Keeps the state if it shows something new, or `is_wanted` all the same. Says whether it did.
    pub fn offer(&mut self, system: &System, state: &Rc<State>, is_reachable: bool, is_wanted: bool) -> bool {
        let mut is_new = is_wanted;
        for template in self.templates.iter_mut().take_while(|template| template.sorts.len() <= TELLING_VARIABLES) {
            catch_up(template, system, &self.states);
            is_new |= template.absorb(&system.features, state);
        }
        if is_new {
            self.states.push((Rc::clone(state), is_reachable));
            for template in self.templates.iter_mut().take_while(|template| template.sorts.len() <= TELLING_VARIABLES) {
                template.absorbed = self.states.len();
            }
        }
        is_new
    }

    /// A lemma that is false in the state and true of the samples, of the least size.
    pub fn separate(
        &mut self,
        system: &System,
        state: &State,
        control: &alnico_kernel::Control,
    ) -> Result<Option<Lemma>, alnico_kernel::Limit> {
        let mut best: Option<Lemma> = None;
        for template in &mut self.templates {
            let size = best.as_ref().map_or(usize::MAX, |best| best.size(&system.features));
            let most = self.language.weight.min(size.saturating_sub(template.sorts.len() + 1));
            if most < PLAIN {
                break;
            }
            control.check()?;
            catch_up(template, system, &self.states);
            best = template.separate(&system.features, state, most).or(best);
        }
        Ok(best)
    }
}

fn catch_up(template: &mut Template, system: &System, states: &[(Rc<State>, bool)]) {
    for (state, _) in &states[std::mem::replace(&mut template.absorbed, states.len())..] {
        template.absorb(&system.features, state);
    }
}
