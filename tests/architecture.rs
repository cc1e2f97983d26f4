//! The shape of the code: imports run one way in `src/`, and no plugin imports another.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;

/// Each folder, and the others that it may use.
const FOLDERS: [(&str, &str); 16] = [
    ("base", ""),
    ("answer", "base"),
    ("lang", "base"),
    ("sweep", "base answer"),
    ("hmm", "base answer sweep"),
    ("chain", "base answer sweep hmm"),
    ("space", "base answer sweep hmm"),
    ("network", "base answer sweep"),
    ("special", "base answer sweep network"),
    ("input", "base answer lang special"),
    ("compile", "base answer lang sweep hmm space network input"),
    ("plugin", "base answer lang space network input"),
    ("report", "base answer plugin"),
    ("conformance", "base answer plugin"),
    ("session", "base answer lang network input plugin report"),
    ("cli", "base session"),
];

/// Each file under a folder, without its comments and its unit tests.
fn sources(folder: &str) -> BTreeMap<PathBuf, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let (mut folders, mut sources) = (vec![root.clone()], BTreeMap::new());
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() && !path.ends_with("template") {
                folders.push(path);
            } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs") {
                let text = std::fs::read_to_string(&path).unwrap();
                let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
                let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
                sources.insert(path.strip_prefix(&root).unwrap().into(), code.join("\n"));
            }
        }
    }
    sources
}

fn word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

/// The names that follow a prefix such as `super::`, alone or in braces.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let names = code.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').map(word).collect(),
        None => vec![word(rest)],
    });
    names.filter(|name| !name.is_empty()).collect()
}

fn stray_imports(sources: &BTreeMap<PathBuf, String>) -> Vec<String> {
    let mut strays = Vec::new();
    for (path, code) in sources.iter().filter(|(path, _)| path.components().count() > 1) {
        let own = path.iter().next().unwrap().to_str().unwrap();
        let allowed =
            FOLDERS.iter().find(|it| it.0 == own).unwrap_or_else(|| panic!("{own} is not in the table")).1;
        for name in names_after(code, "crate::") {
            // The command line is a client, and so may use the crate's public names.
            let is_public = own == "cli" && name.starts_with(char::is_uppercase);
            if name != own && !is_public && !allowed.split(' ').any(|folder| folder == name) {
                strays.push(format!("{} uses {name}", path.display()));
            }
        }
    }
    strays
}

/// The files of plugins that name something outside their own folder by another path than `engine::`.
fn leaving_plugins(sources: &BTreeMap<PathBuf, String>) -> Vec<&Path> {
    let leaves = |(path, code): &(&PathBuf, &String)| {
        let depth = path.components().count() - usize::from(path.ends_with("mod.rs"));
        depth > 0 && ["crate::", "#[path", &"super::".repeat(depth)].iter().any(|it| code.contains(it))
    };
    sources.iter().filter(leaves).map(|(path, _)| path.as_path()).collect()
}

/// Groups of files in one folder that import each other.
fn circles(sources: &BTreeMap<PathBuf, String>) -> Vec<BTreeSet<&Path>> {
    let mut imports = DiGraph::<&Path, ()>::new();
    let nodes: BTreeMap<_, _> = sources.keys().map(|path| (path.as_path(), imports.add_node(path))).collect();
    let file = |path: PathBuf| sources.get_key_value(&path).map(|(path, _)| path.as_path());
    for (path, code) in sources {
        let sibling = |name: &str| file(path.with_file_name(format!("{name}.rs")));
        let used: Vec<_> = if path.ends_with("mod.rs") {
            // Passing a name on is no use of it.
            let uses = code.lines().filter_map(|line| line.strip_prefix("use "));
            uses.filter_map(|rest| sibling(word(rest.trim_start_matches("self::")))).collect()
        } else {
            let folder =
                path.parent().unwrap().iter().map(|part| format!("{}::", part.display())).collect::<String>();
            let names =
                [names_after(code, "super::"), names_after(code, &format!("crate::{folder}"))].concat();
            let root = file(path.with_file_name("mod.rs"));
            // A name that `mod.rs` passes on comes from the file that it names there.
            let origin = |name: &str| {
                let statements =
                    sources[root?].split(';').filter_map(|it| it.split_once("use ")).map(|it| it.1);
                let mut passing =
                    statements.filter(|it| it.split([':', '{', '}', ',', ' ']).skip(1).any(|it| it == name));
                passing.next().and_then(|statement| sibling(word(statement))).or(root)
            };
            names.into_iter().filter_map(|name| sibling(name).or_else(|| origin(name))).collect()
        };
        used.into_iter().for_each(|used| _ = imports.add_edge(nodes[path.as_path()], nodes[used], ()));
    }
    tarjan_scc(&imports)
        .into_iter()
        .filter(|files| files.len() > 1)
        .map(|files| files.into_iter().map(|it| imports[it]).collect())
        .collect()
}

#[test]
fn folders_use_only_those_above_them() {
    assert_eq!(stray_imports(&sources("src")), [""; 0]);
}

#[test]
fn no_files_of_a_folder_need_each_other() {
    assert_eq!(circles(&sources("src")), []);
}

#[test]
fn no_plugin_imports_another() {
    let mut sources = sources("problems");
    assert_eq!(leaving_plugins(&sources), [] as [&Path; 0]);
    *sources.get_mut(Path::new("clock/bus.rs")).unwrap() += "\nuse super::super::model::Declarative;";
    *sources.get_mut(Path::new("roster/mod.rs")).unwrap() += "\nuse super::clock::Clock;";
    assert_eq!(leaving_plugins(&sources), ["clock/bus.rs", "roster/mod.rs"].map(Path::new));
}

#[test]
fn planted_faults_are_noticed() {
    let mut sources = sources("src");
    *sources.get_mut(Path::new("base/error.rs")).unwrap() +=
        "\nuse crate::{cli::main, base::Budget};\nuse super::Random;";
    *sources.get_mut(Path::new("base/random.rs")).unwrap() += "\nuse super::budget::Budget;";
    assert_eq!(stray_imports(&sources), ["base/error.rs uses cli"]);
    assert!(circles(&sources)[0].contains(Path::new("base/random.rs")));
}
