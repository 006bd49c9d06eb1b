//! Name patterns, in which `*` is any run of characters and nothing else is special.

/// Whether the whole of `name` fits `pattern`. Case-sensitive, and linear in their lengths.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(between) = name.strip_prefix(first).and_then(|tail| tail.strip_suffix(last)) else {
        return false;
    };
    // Matching each piece at its leftmost position leaves the most room for the next piece, so no
    // backtracking is needed.
    middle.split('*').try_fold(between, |left, piece| Some(left.split_once(piece)?.1)).is_some()
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_is_any_run_of_characters() {
        for (pattern, fits, misses) in [
            ("read_file", "read_file", "Read_file"),
            ("read_*", "read_", "xread_file"),
            ("*_file", "write_file", "write_files"),
            ("a*a", "aa", "a"),
            ("a*b*c", "a-c-b-c", "a-c-c"),
            ("a**é", "aé", "ae"),
            ("a?", "a?", "ab"),
        ] {
            assert!(matches(pattern, fits), "{pattern} should match {fits}");
            assert!(!matches(pattern, misses), "{pattern} should miss {misses}");
        }
    }
}
