//! Linux, macOS and other Unix systems.

mod create;
mod descriptor;
mod metadata;
mod process;
mod signal;

pub use self::create::*;
pub use self::descriptor::*;
pub use self::metadata::*;
pub use self::process::*;
pub use self::signal::*;
