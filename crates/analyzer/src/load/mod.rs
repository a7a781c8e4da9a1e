//! From files to a checked model with its commands.

mod heading;
mod inspection;
mod options;
mod resize;
mod spec;

pub use self::heading::Heading;
pub use self::inspection::Inspection;
pub use self::options::LoadOptions;
pub use self::resize::Resize;
pub use self::spec::{Rejected, Spec};
