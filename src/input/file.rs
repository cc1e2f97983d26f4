//! Opening the files that users name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::base::Budget;
use crate::base::error::{Error, Result};
use crate::base::growth::make_room;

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

/// The bytes of a regular file, read within a case's limits.
pub(super) fn read_whole(name: &str, mut file: File, budget: &Budget) -> Result<Vec<u8>> {
    const BLOCK: usize = 1 << 16;
    let (size, mut bytes) = (file.metadata().map_or(0, |it| it.len()), Vec::new());
    make_room(&mut bytes, usize::try_from(size).unwrap_or(usize::MAX).saturating_add(BLOCK), budget)?;
    loop {
        let read = file.by_ref().take(BLOCK as u64).read_to_end(&mut bytes);
        if read.map_err(|cause| Error::io("read", name, &cause))? == 0 {
            return Ok(bytes);
        }
        budget.tick(1 << 12)?;
    }
}
