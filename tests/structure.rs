//! The shape of the library and of the page, as docs/architecture.md describes it.

// Clippy's allowance for tests does not reach their helper functions.
#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex::Regex;
use walkdir::WalkDir;

/// Each module may import only those after it.
const LAYERS: [&str; 12] = [
    "learn",
    "enforce",
    "sharing",
    "analysis",
    "decision",
    "workspace",
    "clients",
    "findings",
    "gate",
    "commands",
    "shell",
    "base",
];

/// The page's modules. Each may import only those after it.
const PAGE_LAYERS: [&str; 12] = [
    "shell",
    "pages",
    "panel",
    "components",
    "store",
    "folders",
    "browser",
    "reactive",
    "route",
    "gestures",
    "focus",
    "probe",
];

/// A module or an item, as its path below the crate's root.
type Path = Vec<String>;

struct Crate {
    /// The paths that each module refers to, outside its comments and unit tests.
    imports: BTreeMap<Path, BTreeSet<Path>>,
    folders: BTreeSet<Path>,
}

impl Crate {
    fn read(root: &str) -> Self {
        let mut sources = Vec::new();
        for entry in WalkDir::new(root).into_iter().filter_entry(|it| it.file_name() != "bin") {
            let file = entry.unwrap().into_path();
            if file.extension() == Some("rs".as_ref()) {
                let module = file
                    .strip_prefix(root)
                    .unwrap()
                    .with_extension("")
                    .iter()
                    .map(|it| it.to_str().unwrap().to_owned())
                    .collect();
                sources.push((module, fs::read_to_string(file).unwrap()));
            }
        }
        Self::new(sources)
    }

    fn new(sources: Vec<(Path, String)>) -> Self {
        let paths =
            Regex::new(r"(pub(?:\(\w+\))? use )?\b((?:\w+::)+)(?:\{([^}]*)\}|(\w+))").unwrap();
        let comments = Regex::new(r"(?m)^\s*//.*$").unwrap();
        let mut modules = BTreeMap::new();
        let mut folders = BTreeSet::new();
        for (mut module, text) in sources {
            if module.pop_if(|name| name == "mod" || name == "lib" || name == "main").is_some() {
                folders.insert(module.clone());
            }
            let code = text.split("#[cfg(test)]\nmod").next().unwrap();
            modules.insert(module, comments.replace_all(code, "").into_owned());
        }
        let (mut imports, mut exports) = (BTreeMap::<Path, BTreeSet<Path>>::new(), BTreeMap::new());
        for (module, code) in &modules {
            for found in paths.captures_iter(code) {
                for name in found.get(3).or(found.get(4)).unwrap().as_str().split(',') {
                    let written = format!("{}{}", &found[2], name.trim());
                    let path = absolute(module, &written);
                    if found.get(1).is_some() {
                        exports.insert([module.clone(), vec![name.trim().into()]].concat(), path);
                    } else {
                        imports.entry(module.clone()).or_default().insert(path);
                    }
                }
            }
        }
        // An import of a re-exported name counts against the module that defines it.
        let defined = |mut path: Path| {
            while let Some(target) = exports.get(&path) {
                path = target.clone();
            }
            path
        };
        let imports =
            imports.into_iter().map(|(it, all)| (it, all.into_iter().map(defined).collect()));
        Self { imports: imports.collect(), folders }
    }

    fn top_level_modules(&self) -> BTreeSet<&str> {
        self.imports.keys().filter_map(|module| module.first()).map(String::as_str).collect()
    }

    fn edges(&self) -> impl Iterator<Item = (&Path, &Path)> {
        self.imports.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to)))
    }

    fn upward_imports(&self, layers: &[&str]) -> Vec<String> {
        let rank = |path: &Path| {
            layers.iter().position(|layer| Some(*layer) == path.first().map(String::as_str))
        };
        let upward = self.edges().filter(|(from, to)| rank(to).is_some() && rank(to) < rank(from));
        upward.map(|(from, to)| format!("{} imports {}", from.join("::"), to.join("::"))).collect()
    }

    /// The imports between sibling folders that are part of a cycle.
    fn cycles(&self) -> Vec<String> {
        let mut edges = BTreeMap::new();
        for (from, to) in self.edges() {
            let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
            let folder = |path: &Path| self.folders.get(path.get(..=shared)?);
            if let Some(pair) = folder(from).zip(folder(to)) {
                edges.insert(pair, format!("{} imports {}", from.join("::"), to.join("::")));
            }
        }
        // Repeatedly drop each edge that has no predecessor or no successor, because such an edge
        // cannot be part of a cycle.
        loop {
            let (starts, ends): (BTreeSet<_>, BTreeSet<_>) = edges.keys().copied().unzip();
            let before = edges.len();
            edges.retain(|(from, to), _| ends.contains(from) && starts.contains(to));
            if edges.len() == before {
                return edges.into_values().collect();
            }
        }
    }
}

fn absolute(module: &Path, written: &str) -> Path {
    let mut path = module.clone();
    for segment in written.split("::") {
        match segment {
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            "self" | "" => {}
            name => path.push(name.to_owned()),
        }
    }
    path
}

#[test]
fn every_module_is_a_layer_and_imports_only_the_layers_below_it() {
    let library = Crate::read("src");
    assert_eq!(library.top_level_modules(), BTreeSet::from(LAYERS));
    assert_eq!(library.upward_imports(&LAYERS), [""; 0]);
}

#[test]
fn the_page_imports_one_way_and_no_page_imports_another() {
    let page = Crate::read("src/bin/web");
    assert_eq!(page.top_level_modules(), BTreeSet::from(PAGE_LAYERS));
    assert_eq!(page.upward_imports(&PAGE_LAYERS), [""; 0]);
    for (from, to) in page.edges() {
        let is_page = |path: &Path| {
            path.len() > 1 && path[0] == "pages" && page.imports.contains_key(&path[..2])
        };
        assert!(!(is_page(from) && is_page(to)) || from[1] == to[1], "{from:?} imports {to:?}");
    }
}

#[test]
fn no_folders_import_each_other() {
    assert_eq!(Crate::read("src").cycles(), [""; 0]);
}

#[test]
fn at_most_three_files_outside_clients_and_learn_name_a_client() {
    let library = Crate::read("src");
    let clients =
        library.folders.iter().filter(|it| matches!(&it[..], [first, _] if first == "clients"));
    assert!(clients.clone().count() > 0);
    for client in clients {
        let naming = library.edges().filter(|(_, to)| to.starts_with(client));
        let mut files: BTreeSet<&Path> = naming.map(|(from, _)| from).collect();
        files.retain(|file| !file.first().is_some_and(|it| it == "clients" || it == "learn"));
        assert!(files.len() <= 3, "{client:?} is named in {files:?}");
    }
}

#[test]
fn the_checks_find_an_upward_import_and_a_cycle_through_a_re_export() {
    let sources = [
        ("base/mod", "fn f() { crate::gate::g() }"),
        ("gate/mod", "pub use a::A;"),
        ("gate/a/mod", "use super::b::{B, C};"),
        ("gate/b/mod", "use crate::gate::A;"),
    ];
    let source = |(file, text): (&str, &str)| {
        (file.split('/').map(str::to_owned).collect(), text.to_owned())
    };
    let library = Crate::new(sources.map(source).into());
    assert_eq!(library.upward_imports(&LAYERS), ["base imports gate::g"]);
    assert_eq!(library.cycles(), ["gate::a imports gate::b::C", "gate::b imports gate::a::A"]);
}
