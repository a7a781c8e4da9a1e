//! What a term comes to.

use std::rc::Rc;

use alnico_ir::TupleSet;

use crate::Region;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Bool(bool),
    Number(i128),
    Set(Rc<TupleSet>),
    /// A relation over integers that the universe does not list, such as `Int` or `iden`.
    Vast(Rc<Region>),
}

impl From<Region> for Value {
    fn from(region: Region) -> Value {
        match region {
            Region::Set(set) => Value::Set(set),
            vast => Value::Vast(Rc::new(vast)),
        }
    }
}
