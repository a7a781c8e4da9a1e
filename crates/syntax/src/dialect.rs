//! The versions of the language.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Alloy6,
    /// A quantifier or `let` body runs on across `;`.
    Electrum1,
    /// Alloy 4 and 5: `'` is a character of names, the temporal words are names, and `;` is no operator.
    Alloy5,
}
