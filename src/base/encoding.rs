//! Decodes whole files that are saved as UTF-8 or UTF-16, with the standard library's decoders.
//!
//! The `encoding_rs` crate is not used here, because its tables for other encodings would make the
//! page a tenth larger. The binaries decode streams themselves, with `encoding_rs_io` or the
//! browser's `TextDecoder`.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// Detects the encoding from a byte-order mark, defaulting to UTF-8. Also returns the bytes
    /// after the mark.
    pub fn of(bytes: &[u8]) -> (Self, &[u8]) {
        match bytes {
            [0xff, 0xfe, rest @ ..] => (Self::Utf16Le, rest),
            [0xfe, 0xff, rest @ ..] => (Self::Utf16Be, rest),
            [0xef, 0xbb, 0xbf, rest @ ..] | rest => (Self::Utf8, rest),
        }
    }

    /// Decodes the bytes. If any are malformed, `Err` holds the text with U+FFFD in their place.
    pub(crate) fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>, String> {
        if self == Self::Utf8 {
            let lossy = |_| String::from_utf8_lossy(bytes).into_owned();
            return str::from_utf8(bytes).map(Cow::Borrowed).map_err(lossy);
        }
        let units: Vec<u16> = bytes.chunks(2).map(|pair| self.unit(pair)).collect();
        String::from_utf16(&units).map(Cow::Owned).map_err(|_| String::from_utf16_lossy(&units))
    }

    pub(crate) fn decode_lossy(self, bytes: &[u8]) -> Cow<'_, str> {
        self.decode(bytes).unwrap_or_else(Cow::Owned)
    }

    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// The name by which a browser's `TextDecoder` knows the encoding.
    pub fn label(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16Le => "utf-16le",
            Self::Utf16Be => "utf-16be",
        }
    }

    fn unit(self, pair: &[u8]) -> u16 {
        match (self, pair) {
            (Self::Utf16Be, [high, low]) | (_, [low, high]) => u16::from_be_bytes([*high, *low]),
            // An odd final byte becomes an unpaired surrogate, which makes decoding fail.
            _ => 0xd800,
        }
    }
}
