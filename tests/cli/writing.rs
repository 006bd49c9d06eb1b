//! Commands that write a file change only what they were asked to, and lose nothing.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};

use serde_json::json;

use crate::support::Scratch;

const ONCE: &str = r#"{"permissions": {"deny": ["Read(.env)"]}}"#;
const TWICE: &str = r#"{"permissions": {"deny": ["Read(.env)", "Read(.env)"]}}"#;

#[test]
fn tidy_edits_only_the_project_that_was_named() {
    for root_file in [ONCE, TWICE] {
        let scratch = Scratch::new();
        scratch.write(".git/HEAD", "").write(".claude/settings.local.json", root_file);
        scratch.write("api/.claude/settings.json", TWICE);
        let ran = scratch.run("tidy api --write");
        assert_eq!(scratch.read(".claude/settings.local.json"), root_file);
        assert_eq!(scratch.read("api/.claude/settings.json"), ONCE);
        assert_eq!(ran.stderr.contains("was not changed"), root_file == TWICE, "{ran:?}");
        assert_eq!(ran.status, i32::from(root_file == TWICE));
    }
}

#[test]
fn tidying_the_root_takes_nothing_from_a_session_in_a_subfolder() {
    for (list, has_project_below) in [("deny", false), ("allow", true)] {
        let (scratch, rules) = (Scratch::new(), ONCE.replace("deny", list));
        scratch.write(".git/HEAD", "").write(".claude/settings.json", &rules);
        scratch.write(".claude/settings.local.json", &rules);
        scratch.write(if has_project_below { "api/.claude/settings.json" } else { "api/a" }, "{}");
        assert_eq!(scratch.run("tidy . --write --json").json(0)["removed"], 0);
    }
}

#[test]
fn tidy_keeps_extended_attributes_such_as_an_access_list() {
    let scratch = Scratch::new();
    let path = scratch.write("settings.json", TWICE).path("settings.json");
    // Where the file system has no such attributes, there are none to lose.
    let before = xattr::set(&path, "user.note", b"mine").ok().map(|()| b"mine".to_vec());
    assert_eq!(scratch.run("tidy settings.json --write").status, 0);
    assert_eq!(xattr::get(&path, "user.note").ok().flatten(), before);
}

#[test]
fn a_rule_does_not_repeat_itself_through_a_link() {
    for link in [
        "ln -s settings.json .claude/settings.local.json",
        "ln .claude/settings.json .claude/settings.local.json",
        "ln -s ../home/.claude/settings.json .claude/settings.local.json",
        "ln home/.claude/settings.json .claude/settings.local.json",
        "ln -s ../other/.claude/settings.local.json .claude/settings.local.json",
    ] {
        let scratch = Scratch::new();
        let files = [
            ".claude/settings.json",
            "home/.claude/settings.json",
            "other/.claude/settings.local.json",
        ];
        files.iter().for_each(|file| _ = scratch.write(file, ONCE));
        let ran = scratch.shell(&format!("{link} && toolgate tidy . --write --json"), "");
        assert_eq!(ran.json(0), json!({"safe": [], "to_review": [], "removed": 0}), "{link}");
        assert!(files.iter().all(|file| scratch.read(file) == ONCE), "{link}");
    }
}

#[test]
fn a_link_does_not_lead_tidy_into_another_layer_or_project() {
    for (target, command) in [
        ("home/.claude/settings.json", "tidy ."),
        ("home/.claude/settings.json", "tidy .claude/settings.local.json"),
        ("other/.claude/settings.json", "tidy ."),
    ] {
        let scratch = Scratch::new();
        scratch.write(target, TWICE);
        let script = format!(
            "mkdir .claude; ln -s ../{target} .claude/settings.local.json; toolgate {command} --write"
        );
        assert_eq!(scratch.shell(&script, "").status, 1, "{script}");
        assert_eq!(scratch.read(target), TWICE);
    }
}

#[test]
fn tidy_keeps_the_owner_the_mode_and_hard_links() {
    for link in ["true", "ln settings.json twin.json"] {
        let scratch = Scratch::new();
        let path = scratch.write("settings.json", TWICE).path("settings.json");
        scratch.shell(&format!("chmod 600 settings.json; {link}"), "");
        // Only root can change a file's owner. For other users this fails, and the test checks that
        // the owner stays the same.
        _ = chown(&path, Some(1234), Some(1234));
        let facts =
            || fs::metadata(&path).map(|it| (it.uid(), it.gid(), it.mode(), it.nlink())).unwrap();
        let before = facts();
        assert_eq!(scratch.run("tidy settings.json --write").status, 0);
        assert_eq!((scratch.read("settings.json").as_str(), facts()), (ONCE, before));
    }
}

#[test]
fn with_no_room_nothing_is_left_half_written() {
    let scratch = Scratch::new();
    let long = TWICE.replace("{\"deny", &format!("{}{{\"deny", " ".repeat(4096)));
    scratch.write("w/settings.json", &long);
    let cramped =
        |command| scratch.shell(&format!("cd w; trap '' XFSZ; ulimit -f 1; {command}"), "");
    cramped("toolgate init").assert_refused("could not be created");
    cramped("toolgate tidy settings.json --write").assert_refused("settings.json");
    assert_eq!(scratch.shell("ls -A w", "").stdout, "settings.json\n");
    assert_eq!(scratch.read("w/settings.json"), long);
    let created =
        scratch.shell("cd w; umask 022; toolgate init >/dev/null; ls -l toolgate.json", "");
    assert!(created.stdout.starts_with("-rw-r--r--"), "{created:?}");
}

#[test]
fn a_named_file_is_read_as_the_layer_that_its_path_tells() {
    let scratch = Scratch::new();
    for (file, flags, layer) in [
        ("home/.claude/settings.json", "", "user"),
        ("p/.claude/settings.json", "", "project"),
        ("p/.claude/settings.local.json", "", "local"),
        ("managed-settings.json", "", "managed"),
        ("managed-settings.d/10.json", "", "managed"),
        ("copy.json", "", "project"),
        ("copy.json", "--layer user", "user"),
    ] {
        let ran = scratch.write(file, TWICE).run(&format!("tidy {file} {flags} --write --json"));
        assert_eq!((&ran.json(0)["safe"][0]["layer"], ran.stderr.as_str()), (&json!(layer), ""));
        assert_eq!(scratch.read(file), ONCE);
    }
    let against_a_copy = scratch.pipe("diff - home/.claude/settings.json --json", ONCE);
    assert_eq!(against_a_copy.json(0), json!({"widened": [], "narrowed": [], "unknown": []}));
}

#[test]
fn tidy_refuses_to_write_back_bytes_that_are_not_text() {
    let scratch = Scratch::new();
    let latin =
        [&TWICE.as_bytes()[..1], b"\"model\": \"Jos\xe9\", ", &TWICE.as_bytes()[1..]].concat();
    scratch
        .write("settings.json", &latin)
        .run("tidy settings.json --write")
        .assert_refused("UTF-8");
    assert_eq!(fs::read(scratch.path("settings.json")).unwrap(), latin);
}
