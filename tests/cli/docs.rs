//! Every `toolgate` command in a `sh` block of the README and the manual runs as written.

use std::fs;

use crate::support::{Scratch, checkout};

/// The `toolgate` commands of a page, each with its continuation lines.
fn commands(page: &str) -> Vec<String> {
    let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines = blocks.flat_map(|block| {
        block.replace("\\\n", " ").lines().map(|line| line.trim().to_owned()).collect::<Vec<_>>()
    });
    lines
        .filter(|line| {
            line.starts_with("toolgate ")
                || ["| toolgate ", "&& toolgate "].iter().any(|it| line.contains(it))
        })
        .collect()
}

#[test]
fn documented_commands_exit_as_they_say() {
    let manual = fs::read_dir(checkout("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = manual.chain([checkout("README.md")]);
    let mut count = 0;
    for page in pages.filter(|page| page.is_file() && page.extension() == Some("md".as_ref())) {
        // A page's commands share a folder, so one can use what another wrote.
        let scratch = Scratch::new();
        for command in commands(&fs::read_to_string(&page).unwrap().replace("\r\n", "\n")) {
            let status = command.rsplit_once("# exits ").map_or(0, |(_, n)| n.parse().unwrap());
            let ran = scratch.shell(&format!("set -o pipefail; {command}"), "");
            assert_eq!(ran.status, status, "{}: {command}\n{ran:#?}", page.display());
            count += 1;
        }
    }
    assert!(count > 0, "no command was found");
}
