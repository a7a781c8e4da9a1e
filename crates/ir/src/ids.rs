//! The indices by which terms and declarations refer to each other.

use crate::id_type;

id_type!(SigId);
id_type!(FieldId);
id_type!(FunctionId);
id_type!(VarId);
id_type!(ModuleId);

impl SigId {
    /// The integers, the strings and the atoms now in some top-level signature.
    pub const UNIV: SigId = SigId(0);
    pub const INT: SigId = SigId(1);
    pub const SEQ_INT: SigId = SigId(2);
    pub const STRING: SigId = SigId(3);
}

impl ModuleId {
    pub const ROOT: ModuleId = ModuleId(0);
}
