//! The commands that tell what the program has besides its problems: example specs and completions.

use std::fs;
use std::path::Path;

use clap::CommandFactory;
use include_dir::{Dir, include_dir};

use super::args::Cli;
use super::console::{Console, note};
use crate::base::{Error, Result};

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/specs");

pub fn examples(folder: Option<&Path>, console: &mut Console) -> Result<()> {
    let mut folders = vec![&EXAMPLES];
    while let Some(embedded) = folders.pop() {
        folders.extend(embedded.dirs());
        for file in embedded.files() {
            let path = folder.unwrap_or(Path::new("")).join(file.path());
            if folder.is_some() && path.exists() {
                note(&format!("kept {}, which is already there", path.display()));
                continue;
            }
            if let Some(parent) = path.parent().filter(|_| folder.is_some()) {
                let written = fs::create_dir_all(parent).and_then(|()| fs::write(&path, file.contents()));
                written.map_err(|cause| Error::io("write", path.display(), &cause))?;
            }
            console.print(&format!("{}\n", path.display()))?;
        }
    }
    Ok(())
}

pub fn completions(shell: clap_complete::Shell) -> String {
    // A plugin crate's binary has a name of its own.
    let program = std::env::args_os().next().map(std::path::PathBuf::from).unwrap_or_default();
    let name = program.file_stem().and_then(|stem| stem.to_str()).unwrap_or("engine");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), name, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

pub fn params() -> String {
    let line = |(name, value, about)| format!("{name}={value}\n    {about}\n");
    crate::Params::default().list().into_iter().map(line).collect()
}
