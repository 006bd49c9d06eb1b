//! A likely file that a path pattern covers.

use crate::clients::claude_code::{Origin, PathPattern, Root};
use crate::clients::paths::Folders;

/// An absolute path that the pattern covers.
pub(crate) fn path(pattern: &PathPattern, source: Origin, place: &Folders) -> String {
    let glob = pattern.glob.strip_prefix('!').filter(|_| pattern.negated).unwrap_or(&pattern.glob);
    let mut names: Vec<String> =
        glob.split('/').filter(|name| !matches!(*name, "" | "**")).map(file_name).collect();
    if glob.is_empty() || glob.ends_with('/') || glob.ends_with("**") {
        let usual = match names.last().map(String::as_str) {
            Some(".ssh") => "id_ed25519",
            Some(".aws") => "credentials",
            _ => "notes.txt",
        };
        names.push(usual.to_owned());
    }
    match pattern.root {
        Root::Drive => names.join("/"),
        root => format!("{}/{}", root.folder(source, place).trim_end_matches('/'), names.join("/")),
    }
}

fn file_name(glob: &str) -> String {
    if glob == "*" {
        return "notes.txt".to_owned();
    }
    let (mut name, mut chars) = (String::new(), glob.chars());
    while let Some(c) = chars.next() {
        match c {
            '*' if name.ends_with(char::is_alphanumeric) => {}
            '*' => name += if name.ends_with('.') { "local" } else { "app" },
            '?' => name.push('x'),
            '\\' => name.extend(chars.next()),
            '[' => {
                let class: String = chars.by_ref().take_while(|&c| c != ']').collect();
                name.extend(class.chars().find(|c| !"!^".contains(*c)));
            }
            _ => name.push(c),
        }
    }
    name
}
