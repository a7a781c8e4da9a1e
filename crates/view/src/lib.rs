//! Pictures of instances, and the page that explores them.
//!
//! `frames` turns an instance into one graph for each moment, as a [`Theme`] asks. `graph` and `chart` lay out all
//! moments at once, so that nothing moves from one to the next, and draw each as SVG. The page only shows these.

mod canvas;
mod chart;
mod dot;
mod frames;
mod graph;
mod layout;
mod page;
mod scene;
mod server;
mod sheet;
mod theme;
mod workspace;

pub use crate::dot::dot;
pub use crate::page::{html, html_notice};
pub use crate::server::Server;
pub use crate::sheet::{svg, svg_notice};
pub use crate::theme::{Theme, ThemeError};
pub use crate::workspace::Project;
