//! Splits a stream of bytes into lines of text.

use crate::base::encoding::Encoding;
use crate::base::limits;

/// A line splitter that buffers only the current, incomplete line.
pub(super) struct Lines {
    /// `None` until enough bytes have arrived to look for a byte-order mark.
    encoding: Option<Encoding>,
    undecoded: Vec<u8>,
    partial: String,
    overlong: bool,
}

impl Lines {
    pub(super) fn new() -> Self {
        Self { encoding: None, undecoded: Vec::new(), partial: String::new(), overlong: false }
    }

    /// Calls `each` for every line that `bytes` completes, with `None` for a line past the size
    /// limit. `last` marks the end of the file.
    pub(super) fn push(&mut self, bytes: &[u8], last: bool, each: &mut dyn FnMut(Option<&str>)) {
        self.undecoded.extend_from_slice(bytes);
        let (encoding, bytes) = match self.encoding {
            Some(encoding) => (encoding, self.undecoded.as_slice()),
            None if self.undecoded.len() < 3 && !last => return,
            None => Encoding::of(&self.undecoded),
        };
        let (whole, rest) =
            bytes.split_at(bytes.len() - if last { 0 } else { encoding.unfinished(bytes) });
        let mut text = encoding.decode_lossy(whole).into_owned();
        (self.encoding, self.undecoded) = (Some(encoding), rest.to_vec());
        if last {
            text.push('\n');
        }
        for piece in text.split_inclusive('\n') {
            self.overlong |= self.partial.len() + piece.len() > limits::FILE_BYTES;
            if !self.overlong {
                self.partial.push_str(piece);
            }
            if piece.ends_with('\n') {
                each((!self.overlong).then_some(&self.partial));
                self.partial.clear();
                self.overlong = false;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8], chunk: usize) -> Vec<Option<String>> {
        let (mut lines, mut read) = (Lines::new(), Vec::new());
        let mut keep = |line: Option<&str>| read.push(line.map(|line| line.trim().to_owned()));
        bytes.chunks(chunk).for_each(|bytes| lines.push(bytes, false, &mut keep));
        lines.push(&[], true, &mut keep);
        read
    }

    #[test]
    fn neither_the_encoding_nor_the_cuts_matter() {
        let text = "\u{feff}é😀\r\n\nlast";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let expected = ["é😀", "", "last"].map(|line| Some(line.to_owned()));
        for chunk in 1..8 {
            assert_eq!(read(text.as_bytes(), chunk), expected);
            assert_eq!(read(&utf16, chunk), expected);
        }
    }

    #[test]
    fn an_overlong_line_is_dropped_and_the_next_is_read() {
        let text = "x".repeat(limits::FILE_BYTES + 1) + "\nnext";
        assert_eq!(read(text.as_bytes(), 1 << 20), [None, Some("next".to_owned())]);
    }
}
