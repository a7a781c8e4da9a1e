//! What a notation asks of the printer.

#[derive(Clone, Copy, Default)]
pub struct Style<'a> {
    /// Words of the notation that are to be no names.
    pub reserved: &'a [&'a str],
    /// Whether to rename every declaration whose name another has too, instead of relying on overloading.
    pub avoids_overloading: bool,
    /// Whether to keep the predicates and functions that depend on time even if nothing calls them.
    pub keeps_uncalled: bool,
    /// Whether the text is to stand in the model as it was written, and so leaves to overloading what the user did.
    pub is_excerpt: bool,
}
