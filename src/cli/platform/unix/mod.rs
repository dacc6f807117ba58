//! Linux, macOS and their kin.

mod access;
mod create;
mod descriptor;
mod process;
mod signal;

pub use self::access::make_alike;
pub use self::create::{create_nameless, create_new, link_nameless};
pub use self::descriptor::{FileId, NOT_CONNECTED, duplicate, is_regular, open_stream};
pub use self::process::{
    adopt_orphans, cpu_name, kill_group, kill_leftovers, shell, shell_variable,
};
pub use self::signal::{Signal, die_of, prepare_process, received_signal, watch_signals};
