//! Resolves the names in the statechart, in the properties around it and in typed queries.

pub mod chart;
pub mod properties;
pub mod query;
pub mod scope;
mod scoped;
