//! Gives a new file the metadata of the one that it replaces.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, fchown};

use xattr::FileExt;

const SET_USER_OR_GROUP_ID: u32 = 0o6000;

/// These attributes certify the old contents, so a write to the old file would drop them too.
const BOUND_TO_CONTENTS: [&str; 3] = ["security.capability", "security.evm", "security.ima"];

/// Tries to give `new` the owner, group, mode, ACL and extended attributes of `old`. Returns
/// whether it can now replace `old` with nothing lost.
pub fn copy_metadata(old: &File, new: &File) -> io::Result<bool> {
    let wanted = old.metadata()?;
    // The kernel decides whether a write clears those bits, so such a file is written in place.
    if wanted.mode() & SET_USER_OR_GROUP_ID != 0 {
        return Ok(false);
    }
    // The mode comes last, so that its rights never go to the wrong group or an inherited ACL.
    let made = new.metadata()?;
    if (made.uid(), made.gid()) != (wanted.uid(), wanted.gid()) {
        fchown(new, Some(wanted.uid()), Some(wanted.gid()))?;
    }
    copy_attributes(old, new)?;
    #[cfg(target_os = "macos")]
    if macos_acl(new)? != macos_acl(old)? {
        return Ok(false);
    }
    new.set_permissions(wanted.permissions())?;
    // Some file systems report success and change nothing.
    let made = new.metadata()?;
    Ok((made.uid(), made.gid(), made.mode()) == (wanted.uid(), wanted.gid(), wanted.mode()))
}

/// On Linux the ACL is one of the attributes.
fn copy_attributes(old: &File, new: &File) -> io::Result<()> {
    let inherited = attributes(new)?;
    let wanted = attributes(old)?;
    for name in inherited.keys().filter(|&name| !wanted.contains_key(name)) {
        new.remove_xattr(name)?;
    }
    // Setting a security label can be forbidden even when that would change nothing.
    for (name, value) in wanted.iter().filter(|&(name, value)| inherited.get(name) != Some(value)) {
        new.set_xattr(name, value)?;
    }
    Ok(())
}

fn attributes(file: &File) -> io::Result<BTreeMap<OsString, Vec<u8>>> {
    let names = match file.list_xattr() {
        Err(error) if error.kind() == ErrorKind::Unsupported => return Ok(BTreeMap::new()),
        names => names?,
    };
    names
        .filter(|name| !BOUND_TO_CONTENTS.iter().any(|bound| name == bound))
        .map(|name| file.get_xattr(&name).map(|value| (name, value.unwrap_or_default())))
        .collect()
}

#[cfg(target_os = "macos")]
fn macos_acl(file: &File) -> io::Result<Vec<exacl::AclEntry>> {
    use std::os::unix::ffi::OsStringExt;
    exacl::getfacl(OsString::from_vec(rustix::fs::getpath(file)?.into_bytes()), None)
}
