//! Engines for a static command that is mostly clauses and counts, as covers, rosters and colourings are.

mod relaxation;
mod repair;
mod rows;

use std::sync::Arc;

use self::relaxation::Verdict;
use self::rows::Linear;
use super::bounded::{Ending, Follower};
use super::engine::{Conclusion, Engine};
use crate::translate::system::System;
use crate::{Control, Limit};

#[derive(Clone, Copy)]
pub enum Method {
    Relaxation,
    Repair,
}

/// For a system whose traces have one state.
pub struct Counting {
    pub system: Arc<System>,
    pub follower: Option<Follower>,
    pub method: Method,
}

impl Engine for Counting {
    fn run(&mut self, control: &Control) -> Result<Option<Conclusion>, Limit> {
        let linear = Linear::of(&self.system, control)?;
        let verdict = match self.method {
            Method::Relaxation => relaxation::decide(&linear, control)?,
            Method::Repair if linear.is_whole => {
                repair::solve(&linear, control)?.map_or(Verdict::Open, Verdict::Solved)
            }
            Method::Repair => Verdict::Open,
        };
        match (verdict, &self.follower) {
            (Verdict::Refuted, _) => Ok(Some(Conclusion::NoneWithinBound)),
            (Verdict::Solved(values), Some(follower)) => {
                let path = vec![linear.cells(values.into_iter())];
                Ok(follower.follow(path, Ending::Last, control)?.map(Conclusion::Trace))
            }
            _ => Ok(None),
        }
    }
}
