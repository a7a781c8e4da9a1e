//! The generated names that properties see, and their older spellings.

pub const SNAPSHOT: &str = "DshSnapshot";
/// In a port that has the snapshots of `traces` too, those of `tcmc`. The `#`, which printers leave out, keeps it apart
/// from any declared name.
pub const GRAPH_SNAPSHOT: &str = "DshGraph#Snapshot";
pub const STABLE: &str = "dsh_stable";
pub const INITIAL: &str = "dsh_initial";
pub const STEP: &str = "dsh_small_step";
pub const INVARIANT: &str = "dsh_invariant";
pub const STUTTER: &str = "dsh_stutter";
pub const NEXT_STATES: &str = "dsh_next_states";
pub const BLOCKS: &str = "dsh_enter_exit";
/// What a step asks of the next states and variables, besides its action.
pub const DEMANDS: &str = "dsh_demands";
pub const BEHAVIOUR: &str = "dsh_behaviour";

/// A relation that the lowering keeps for each level of replication.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Control {
    /// The active leaves.
    Conf,
    /// The transition of the step that led here.
    Taken,
    Events,
    /// The regions that have moved in this big step. A snapshot is stable exactly when there is none.
    Used,
}

impl Control {
    pub const ALL: [Control; 4] = [Control::Conf, Control::Taken, Control::Events, Control::Used];

    pub fn name(self, level: usize) -> String {
        format!("dsh_{}{level}", self.stem())
    }

    /// The inverse of [`Control::name`].
    pub fn parse(name: &str) -> Option<(Control, usize)> {
        Control::ALL.into_iter().find_map(|control| {
            let level = name.strip_prefix("dsh_")?.strip_prefix(control.stem())?;
            Some((control, level.parse().ok().filter(|_| level.len() == 1)?))
        })
    }

    fn stem(self) -> &'static str {
        match self {
            Control::Conf => "conf",
            Control::Taken => "taken",
            Control::Events => "events",
            Control::Used => "sc_used",
        }
    }
}

/// The name of a `var` relation or a definition of the lowering, apart from the one that properties know it by.
pub fn internal(name: &str) -> String {
    format!("{name}\"")
}

pub fn buffer_index(number: usize) -> String {
    format!("bufIdx{number}")
}

pub fn buffer_alias(number: usize) -> String {
    format!("dsh_buffer{number}")
}

/// Today's spelling of a name of another translator.
pub fn modern(name: &str) -> Option<String> {
    let fixed = match name {
        "Snapshot" | "__Snapshot" => SNAPSHOT,
        "stable" | "__stable" => STABLE,
        "init" | "__initial" => INITIAL,
        "__small_step" => STEP,
        "__States" => "DshStates",
        "__Scopes" => "DshScopes",
        "__Transitions" => "Transitions",
        "__Events" | "EventLabel" => "DshEvents",
        "__EnvEvents" => "DshEnvEvents",
        "__IntEvents" => "DshIntEvents",
        "__Ids" | "Identifiers" => "DshIds",
        "reachabilityAxiom" => "dsh_reachability",
        "operationsAxiom" | "__enough_ops" => "dsh_enough_operations",
        "conf" | "taken" | "events" => return Some(format!("dsh_{name}0")),
        _ => {
            if let Some((module, inner)) = name.split_once('/') {
                return matches!(module, "Snapshot" | "__Snapshot").then(|| format!("{SNAPSHOT}/{inner}"));
            }
            let control = format!("dsh_{}", name.trim_start_matches("__"));
            return Control::parse(&control).map(|_| control);
        }
    };
    Some(fixed.into())
}

/// The spellings of the predicate that says that a transition is enabled.
pub fn enabled_spellings(transition: &str) -> [String; 3] {
    [format!("{transition}_pre"), format!("__{transition}_pre"), format!("pre_{transition}")]
}

/// The predicate for a step that takes a transition. Properties may also call it by the transition's own name.
pub fn step_name(transition: &str) -> String {
    format!("__{transition}_trans")
}
