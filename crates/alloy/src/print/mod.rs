//! Prints the IR as Alloy text: the declarations, formulas and commands that every notation's printer is made of.
//!
//! The result is one module. Alloy's own `util/` modules are opened; all others are written into it.

mod names;
mod paragraphs;
mod printer;
mod style;
mod terms;
mod words;

pub use self::names::{Namespace, is_standard};
use self::printer::INDENT;
pub use self::printer::{Doc, Printer, braces, commented, list, text};
pub use self::style::Style;
