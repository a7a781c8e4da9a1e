//! How operators and multiplicities are spelled.

use alnico_ir::{CompareOp, Multiplicity, Quantifier, TemporalBinaryOp, TemporalOp};

pub(super) fn keyword(multiplicity: Multiplicity) -> &'static str {
    match multiplicity {
        Multiplicity::Set => "set",
        Multiplicity::Lone => "lone",
        Multiplicity::One => "one",
        Multiplicity::Some => "some",
    }
}

pub(super) fn quantifier_word(quantifier: Quantifier) -> &'static str {
    match quantifier {
        Quantifier::All => "all",
        Quantifier::No => "no",
        Quantifier::Some => "some",
        Quantifier::One => "one",
        Quantifier::Lone => "lone",
    }
}

pub(super) fn comparison(op: CompareOp) -> &'static str {
    match op {
        CompareOp::In => "in",
        CompareOp::Equal => "=",
        CompareOp::Less => "<",
        CompareOp::LessEqual => "=<",
        CompareOp::Greater => ">",
        CompareOp::GreaterEqual => ">=",
    }
}

pub(super) fn temporal_word(op: TemporalOp) -> &'static str {
    match op {
        TemporalOp::Always => "always",
        TemporalOp::Eventually => "eventually",
        TemporalOp::After => "after",
        TemporalOp::Historically => "historically",
        TemporalOp::Once => "once",
        TemporalOp::Before => "before",
    }
}

pub(super) fn binary_temporal_word(op: TemporalBinaryOp) -> &'static str {
    match op {
        TemporalBinaryOp::Until => "until",
        TemporalBinaryOp::Releases => "releases",
        TemporalBinaryOp::Since => "since",
        TemporalBinaryOp::Triggered => "triggered",
    }
}
