//! What to compare, and how to measure it.

use alnico_analyzer::{Heading, Resize, Settings};

/// By default every command of the models themselves, once, at its own bounds.
pub struct Plan {
    /// Each is a row for each property.
    pub sizes: Vec<Resize>,
    /// Also each model's ports to the other two notations.
    pub ports: bool,
    /// Also the ports of each case's first model to the three state idioms of plain Alloy.
    pub idioms: bool,
    /// Picks the commands.
    pub is_wanted: Box<dyn Fn(&Heading) -> bool>,
    /// For Dash+, the view of time. It is inferred if there is none.
    pub method: Option<String>,
    /// The time-out is for a cell, its repeats included.
    pub settings: Settings,
    /// The most times that a cell is solved.
    pub repeats: usize,
}

impl Default for Plan {
    fn default() -> Plan {
        Plan {
            sizes: vec![Resize::default()],
            ports: false,
            idioms: false,
            is_wanted: Box::new(|_| true),
            method: None,
            settings: Settings::default(),
            repeats: 1,
        }
    }
}

impl Plan {
    /// How the cells are measured, in a sentence.
    pub(crate) fn sentence(&self) -> String {
        let runs = match self.repeats {
            1 => "one run".to_owned(),
            repeats => format!("the median of up to {repeats} runs"),
        };
        let threads = match self.settings.options.jobs {
            1 => "one thread".to_owned(),
            jobs => format!("{jobs} threads"),
        };
        let limit = self.settings.timeout.map(|it| format!(", within {} s for each cell", it.as_secs_f64()));
        format!("A time is {runs} of alnico {} on {threads}{}.", env!("CARGO_PKG_VERSION"), limit.unwrap_or_default())
    }
}
