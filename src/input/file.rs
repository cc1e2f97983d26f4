//! Opening the files that users name.

use std::fs::File;
use std::path::Path;

use crate::base::error::{Error, Result};

/// Opens a file or a pipe, but not a directory.
pub(crate) fn open(path: &Path) -> Result<File> {
    if path.is_dir() {
        return Err(
            Error::new(format_args!("cannot read {}: it is a directory", path.display())).help("name a file")
        );
    }
    File::open(path).map_err(|cause| Error::io("read", path.display(), &cause))
}

/// Opens a file that a spec names, which must not make the engine wait on a device.
pub(crate) fn open_regular(path: &Path, option: &str) -> Result<File> {
    if path.exists() && !path.is_file() && !path.is_dir() {
        let error = Error::new(format_args!(
            "cannot read {}: it is a device or a pipe, not a regular file",
            path.display()
        ));
        return Err(error.help(format_args!("pass a stream with {option}")));
    }
    open(path)
}
