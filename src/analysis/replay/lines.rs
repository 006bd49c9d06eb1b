//! Splits a stream of UTF-8 into lines.

use std::borrow::Cow;
use std::io::BufRead;

use crate::base::limits;

/// A line splitter that buffers only the current, incomplete line.
#[derive(Default)]
pub(super) struct Lines {
    partial: Vec<u8>,
    overlong: bool,
}

impl Lines {
    /// Calls `each` for every line that `bytes` completes. A line past the size limit is passed as
    /// `None`.
    pub(super) fn push(&mut self, mut bytes: &[u8], each: &mut dyn FnMut(Option<&str>)) {
        while !bytes.is_empty() {
            // Reading from a slice cannot fail.
            _ = bytes.read_until(b'\n', &mut self.partial);
            self.overlong |= self.partial.len() > limits::FILE_BYTES;
            let is_complete = self.partial.ends_with(b"\n");
            if is_complete {
                let line = str::from_utf8(&self.partial)
                    .map_or_else(|_| String::from_utf8_lossy(&self.partial), Cow::Borrowed);
                each((!std::mem::take(&mut self.overlong)).then_some(&line));
            }
            if is_complete || self.overlong {
                self.partial.clear();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, chunk: usize) -> Vec<Option<String>> {
        let (mut lines, mut read) = (Lines::default(), Vec::new());
        let mut keep = |line: Option<&str>| read.push(line.map(|line| line.trim().to_owned()));
        text.as_bytes().chunks(chunk).for_each(|bytes| lines.push(bytes, &mut keep));
        lines.push(b"\n", &mut keep);
        read
    }

    #[test]
    fn the_cuts_do_not_matter() {
        let expected = ["é😀", "", "last"].map(|line| Some(line.to_owned()));
        (1..8).for_each(|chunk| assert_eq!(read("é😀\r\n\nlast", chunk), expected));
    }

    #[test]
    fn an_overlong_line_is_dropped_and_the_next_is_read() {
        let text = "x".repeat(limits::FILE_BYTES + 1) + "\nnext";
        assert_eq!(read(&text, 1 << 20), [None, Some("next".to_owned())]);
    }
}
