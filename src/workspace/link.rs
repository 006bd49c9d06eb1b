//! Share links: a workspace and a call, packed into text that fits in a URL's fragment.
//!
//! The text is `1.` followed by a zlib stream in base64url. The stream holds the workspace as JSON
//! on one line, and the call, if any, on the next. Its checksum detects a damaged link.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use super::Workspace;
use crate::base::{Call, Problem, json, limits};

const FORMAT: u32 = 1;
const BEST_COMPRESSION: u8 = 9;

/// What a share link carries.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub workspace: Workspace,
    pub call: Option<Call>,
}

impl Link {
    /// Encodes the link with only letters, digits, `-`, `_` and one `.`, so that it needs no
    /// escaping in a URL.
    pub fn pack(&self) -> String {
        let call = self.call.as_ref().map(json::compact).unwrap_or_default();
        pack_text(&format!("{}\n{call}", json::compact(&self.workspace)))
    }
}

fn pack_text(text: &str) -> String {
    let stream = compress_to_vec_zlib(text.as_bytes(), BEST_COMPRESSION);
    format!("{FORMAT}.{}", URL_SAFE_NO_PAD.encode(stream))
}

/// Decodes what [`Link::pack`] wrote. The workspace is validated like any workspace file.
pub fn unpack(packed: &str) -> Result<Link, Problem> {
    let (format, body) = packed.trim().split_once('.').ok_or_else(damaged)?;
    match format.parse::<u32>() {
        Ok(FORMAT) => {}
        Ok(newer) if newer > FORMAT => {
            return Err(Problem::new("this link was made by a newer version of Toolgate")
                .help("reload the page to update Toolgate"));
        }
        _ => return Err(damaged()),
    }
    // A link that was copied from the end of a sentence often includes the punctuation.
    let body = body.trim_end_matches(['.', ',', ';', ')', '>']);
    let stream = URL_SAFE_NO_PAD.decode(body).map_err(|_| damaged())?;
    let bytes =
        decompress_to_vec_zlib_with_limit(&stream, limits::LINK_BYTES).map_err(|error| {
            if error.status == TINFLStatus::HasMoreOutput { oversized() } else { damaged() }
        })?;
    let text = String::from_utf8(bytes).map_err(|_| damaged())?;
    let (workspace, call) = text.split_once('\n').ok_or_else(damaged)?;
    // Drop lines and columns from errors, because the user never sees the unpacked text.
    let without_position = |problem| Problem { position: None, ..problem };
    Ok(Link {
        workspace: Workspace::load(workspace).map_err(without_position)?,
        call: (!call.is_empty())
            .then(|| Call::parse(call))
            .transpose()
            .map_err(without_position)?,
    })
}

fn damaged() -> Problem {
    Problem::new("this link is incomplete or damaged")
        .help("chat and mail programs often cut long links, so ask the sender for the link again, or for an exported file")
}

fn oversized() -> Problem {
    let limit = limits::LINK_BYTES >> 20;
    Problem::new(format!("the content of this link is over the limit of {limit} MiB"))
        .help("share an exported file instead")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::base::Caller;

    fn example(input: serde_json::Value) -> Link {
        Link {
            workspace: Workspace::load(include_str!("../../examples/payments.json")).unwrap(),
            call: Some(Call::new(Some(Caller::Token("t1")), "fetch_url", input)),
        }
    }

    #[test]
    fn a_link_comes_back_as_it_went() {
        let link = example(json!({"url": "https://bücher.example/\n😀"}));
        let packed = link.pack();
        assert!(packed.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)));
        assert_eq!(unpack(&packed).unwrap(), link);
        assert_eq!(unpack(&format!("{packed}).")).unwrap(), link);
        let without_call = Link { call: None, ..link };
        assert_eq!(unpack(&without_call.pack()).unwrap(), without_call);
    }

    #[test]
    fn a_link_cut_anywhere_says_so() {
        let packed = Link { workspace: Workspace::empty("Team"), call: None }.pack();
        for end in 0..packed.len() {
            assert_eq!(unpack(packed.get(..end).unwrap()), Err(damaged()), "cut at {end}");
        }
    }

    #[test]
    fn a_changed_character_never_gives_another_workspace() {
        let link = Link { workspace: Workspace::empty("Team"), call: None };
        let packed = link.pack();
        for at in 0..packed.len() {
            let mut changed = packed.clone();
            changed.replace_range(at..=at, "A");
            assert!(unpack(&changed).ok().is_none_or(|read| read == link), "changed at {at}");
        }
    }

    #[test]
    fn a_small_link_cannot_unpack_past_the_limit() {
        assert_eq!(unpack(&pack_text(&" ".repeat(limits::LINK_BYTES + 1))), Err(oversized()));
    }

    #[test]
    fn a_newer_format_and_a_bad_workspace_are_named() {
        assert!(unpack("2.AAAA").unwrap_err().message.contains("newer version"));
        let problem = unpack(&pack_text("{\"version\":1,\"rule\":[]}\n")).unwrap_err();
        assert!(problem.to_string().contains("did you mean `rules`?"), "{problem}");
    }
}
