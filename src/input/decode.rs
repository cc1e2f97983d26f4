//! Turns a file, however it was saved, into UTF-8 with LF line ends.

use std::io::{self, ErrorKind, Read};

const BLOCK: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Unknown,
    Utf8,
    Utf16 { big_endian: bool },
}

pub(crate) struct Decoder<'a> {
    source: Box<dyn Read + Send + 'a>,
    /// Maps each character that is not plain ASCII, or drops it.
    tidy: fn(char) -> Option<char>,
    encoding: Encoding,
    block: Vec<u8>,
    /// Bytes at the start of `block` that begin a character.
    pending: usize,
    after_return: bool,
}

impl<'a> Decoder<'a> {
    pub fn new(source: impl Read + Send + 'a, tidy: fn(char) -> Option<char>) -> Self {
        let (block, encoding) = (vec![0; BLOCK], Encoding::Unknown);
        Self { source: Box::new(source), tidy, encoding, block, pending: 0, after_return: false }
    }

    /// Appends the next block of text. False at the end of the file.
    pub fn read(&mut self, text: &mut String) -> io::Result<bool> {
        let fresh = loop {
            match self.source.read(&mut self.block[self.pending..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        let (bytes, last) = (&self.block[..self.pending + fresh], fresh == 0);
        if self.encoding == Encoding::Unknown {
            self.encoding = match bytes {
                [_] if !last => Encoding::Unknown,
                [0xff, 0xfe, ..] | [1..=127, 0, ..] => Encoding::Utf16 { big_endian: false },
                [0xfe, 0xff, ..] | [0, 1..=127, ..] => Encoding::Utf16 { big_endian: true },
                _ => Encoding::Utf8,
            };
        }
        if self.encoding == Encoding::Utf8
            && !self.after_return
            && is_plain(bytes)
            && let Ok(plain) = str::from_utf8(bytes)
        {
            text.push_str(plain);
            self.pending = 0;
            return Ok(!last || !plain.is_empty());
        }

        let mut push = |c: char| {
            let after_return = std::mem::replace(&mut self.after_return, c == '\r');
            match c {
                '\n' if after_return => {}
                '\r' => text.push('\n'),
                '\n' | '\t' | ' '..='~' => text.push(c),
                '\u{feff}' => {}
                _ => text.extend((self.tidy)(c)),
            }
        };
        let used = match self.encoding {
            Encoding::Unknown => 0,
            Encoding::Utf8 => decode_utf8(bytes, last, &mut push),
            Encoding::Utf16 { big_endian } => decode_utf16(bytes, big_endian, last, &mut push),
        };
        let length = bytes.len();
        self.pending = length - used;
        self.block.copy_within(used..length, 0);
        Ok(!last || length > 0)
    }
}

fn is_plain(bytes: &[u8]) -> bool {
    let odd = |byte: u8| u8::from((byte as i8) < 32 && byte != b'\n' && byte != b'\t');
    crate::simd::vectorised!(bytes.iter().fold(0, |any, &byte| any | odd(byte))) == 0
}

/// Returns the number of bytes used. Those that are not UTF-8 are read as Latin-1.
fn decode_utf8(bytes: &[u8], last: bool, push: &mut impl FnMut(char)) -> usize {
    let mut used = 0;
    for chunk in bytes.utf8_chunks() {
        chunk.valid().chars().for_each(&mut *push);
        used += chunk.valid().len();
        if !last && used + chunk.invalid().len() == bytes.len() {
            break;
        }
        chunk.invalid().iter().for_each(|&byte| push(byte.into()));
        used += chunk.invalid().len();
    }
    used
}

fn decode_utf16(bytes: &[u8], big_endian: bool, last: bool, push: &mut impl FnMut(char)) -> usize {
    let unit =
        |pair: &[u8; 2]| if big_endian { u16::from_be_bytes(*pair) } else { u16::from_le_bytes(*pair) };
    let (mut pairs, odd) = bytes.as_chunks();
    if let [complete @ .., tail] = pairs
        && !last
        && (0xd800..0xdc00).contains(&unit(tail))
    {
        pairs = complete;
    }
    char::decode_utf16(pairs.iter().map(unit)).for_each(|c| push(c.unwrap_or(char::REPLACEMENT_CHARACTER)));
    if last && !odd.is_empty() {
        push(char::REPLACEMENT_CHARACTER);
    }
    if last { bytes.len() } else { pairs.len() * 2 }
}

/// The ASCII that a word processor's character stands for. `None` for one that cannot be seen.
pub(crate) fn plain_form(c: char) -> Option<char> {
    match c {
        '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' => None,
        '\u{2212}' | '\u{2010}'..='\u{2013}' => Some('-'),
        '\u{1a}' => Some(' '),
        _ if c.is_whitespace() => Some(' '),
        // As its Unicode picture, a stray control character is a word, and visible in the error.
        '\0'..='\u{1f}' => char::from_u32(0x2400 + u32::from(c)),
        _ => Some(c),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Hands out a few bytes at a time, as a pipe may.
    struct Trickle<'a>(&'a [u8], usize);

    impl Read for Trickle<'_> {
        fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut into[..self.1])
        }
    }

    #[test]
    fn a_first_byte_on_its_own_is_read_once() {
        for saved in ["0", "1\n2 3\n"] {
            let (mut decoder, mut text) = (Decoder::new(Trickle(saved.as_bytes(), 1), Some), String::new());
            let mut delivered = 0;
            while decoder.read(&mut text).unwrap() {
                delivered = text.len();
            }
            assert_eq!(&text[..delivered], saved);
        }
    }

    #[test]
    fn every_encoding_gives_the_same_text_wherever_the_blocks_end() {
        let saved = "\u{feff}paź\u{a0}\u{2212}1\r\n\r\n🙂\rx\n";
        let utf16 = |bytes: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        for bytes in [saved.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            for size in 1..=bytes.len() {
                let (mut decoder, mut text) =
                    (Decoder::new(Trickle(&bytes, size), plain_form), String::new());
                while decoder.read(&mut text).unwrap() {}
                assert_eq!(text, "paź -1\n\n🙂\nx\n", "blocks of {size}");
            }
        }
    }
}
