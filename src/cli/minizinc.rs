//! `engine minizinc`: the files by which MiniZinc finds this program and learns what it can solve.

use std::path::Path;

use serde_json::json;

use super::console::Console;
use super::files;
use crate::Registry;
use crate::base::text::printable;
use crate::base::{Error, Result};

pub fn install(folder: &Path, registry: &Registry, console: &mut Console) -> Result<()> {
    let (_, contents) = registry.minizinc_solver()?;
    let library = folder.join("engine");
    std::fs::create_dir_all(&library).map_err(|cause| Error::io("write", library.display(), &cause))?;
    for (name, text) in contents() {
        files::replace(&library.join(name), text)?;
    }
    let program = std::env::current_exe().map_err(|cause| Error::io("find", "this program", &cause))?;
    let configuration = json!({
        "id": "rs.engine",
        "name": "engine",
        "description": "Lazy clause generation on 64-bit integers",
        "version": env!("CARGO_PKG_VERSION"),
        "mznlib": "engine",
        "executable": [program.to_string_lossy(), "flatzinc"],
        "tags": ["cp", "lcg", "int"],
        "stdFlags": ["-a", "-n", "-i", "-f", "-s", "-v", "-p", "-r", "-t"],
        "extraFlags": [["--max-memory", "Stop if it needs more, such as 512M", "string", ""]],
        "supportsFzn": true,
        "needsSolns2Out": true,
    });
    files::replace(&folder.join("engine.msc"), &format!("{configuration:#}\n"))?;
    let folder = std::path::absolute(folder).unwrap_or(folder.into());
    let folder = printable(&folder.display().to_string()).into_owned();
    console.print(&format!("run: MZN_SOLVER_PATH={folder} minizinc --solver engine model.mzn data.dzn\n"))
}
