//! Turns a file into UTF-8 with LF line ends. `encoding_rs_io` reads byte-order marks, and `chardetng` tells
//! the code page of what is not UTF-8.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_8859_2, UTF_8, WINDOWS_1250, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::tidy;
use crate::base::{Budget, Error, Result};

const BLOCK: usize = 1 << 16;

/// Decodes a stream as it arrives.
pub(crate) struct Decoder<'a> {
    source: Box<dyn Read + Send + 'a>,
    block: Box<[u8]>,
    /// The bytes at the start of `block` that wait for the rest of their character or line.
    held: usize,
    code_page: Option<CodePage>,
    /// Maps each character that is not plain ASCII, or drops it.
    tidy: fn(char) -> Option<char>,
    after_return: bool,
}

impl<'a> Decoder<'a> {
    pub fn new(file: impl Read + Send + 'a, tidy: fn(char) -> Option<char>) -> Self {
        let source = Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(file));
        Self { source, block: vec![0; BLOCK].into(), held: 0, code_page: None, tidy, after_return: false }
    }

    /// Appends the next chunk of text, and waits for no more than the end of a line. False at the end of the file.
    pub fn read(&mut self, text: &mut String) -> io::Result<bool> {
        loop {
            let arrived = match self.source.read(&mut self.block[self.held..]) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                arrived => arrived?,
            };
            let bytes = &self.block[..self.held + arrived];
            if bytes.is_empty() {
                return Ok(false);
            }
            let mut append = |chunk: &str| tidy::append(text, chunk, &mut self.after_return, self.tidy);
            let used = match str::from_utf8(bytes) {
                Ok(chunk) => {
                    append(chunk);
                    chunk.len()
                }
                Err(cut) if cut.error_len().is_none() && arrived > 0 => {
                    append(&String::from_utf8_lossy(&bytes[..cut.valid_up_to()]));
                    cut.valid_up_to()
                }
                Err(_) => {
                    let lines = if arrived == 0 { bytes } else { whole_lines(bytes) };
                    let encoding = self.code_page.get_or_insert_with(CodePage::new).after(lines);
                    append(&encoding.decode_without_bom_handling(lines).0);
                    lines.len()
                }
            };
            self.held = bytes.len() - used;
            self.block.copy_within(used..used + self.held, 0);
            if used > 0 {
                return Ok(true);
            }
        }
    }
}

/// A line that fills the block is cut after a space or a sign, which no code page has inside a character.
fn whole_lines(bytes: &[u8]) -> &[u8] {
    let last = memchr::memrchr2(b'\n', b'\r', bytes).or_else(|| {
        (bytes.len() == BLOCK).then(|| bytes.iter().rposition(|&byte| byte < b'0').unwrap_or(BLOCK - 1))
    });
    &bytes[..last.map_or(0, |last| last + 1)]
}

/// The detector reads only some megabytes a second, so it is shown a sample of the lines that tell it something.
struct CodePage {
    detector: Box<EncodingDetector>,
    room: usize,
}

impl CodePage {
    fn new() -> Self {
        Self { detector: Box::new(EncodingDetector::new(Iso2022JpDetection::Deny)), room: BLOCK }
    }

    /// The likeliest encoding, given these lines and the earlier ones.
    fn after(&mut self, lines: &[u8]) -> &'static Encoding {
        // No-break spaces belong to no language, but between digits they would pass for Chinese.
        let is_telling = |line: &&[u8]| line.iter().any(|&byte| !byte.is_ascii() && byte != 0xa0);
        let mut telling = lines.split_inclusive(|byte| b"\r\n".contains(byte)).filter(is_telling);
        while self.room > 0
            && let Some(line) = telling.next()
        {
            let from = Encoding::ascii_valid_up_to(line).saturating_sub(16);
            let sample = &line[from..line.len().min(from + self.room)];
            self.detector.feed(sample, false);
            self.room -= sample.len();
        }
        self.detector.guess(None, Utf8Detection::Deny)
    }
}

/// A whole file in one encoding. `expected` are names that it should hold, such as a table's headings.
pub(crate) fn text_of(name: &str, bytes: &[u8], expected: &[&str], budget: &Budget) -> Result<String> {
    let encoding = str::from_utf8(bytes).is_err().then(|| {
        // A few letters can fit several code pages: `m³` in one is `mł` in another.
        let lacks = |encoding: &'static Encoding, name: &str| {
            let (spelt, _, is_unspellable) = encoding.encode(name);
            !name.is_ascii() && (is_unspellable || memchr::memmem::find(bytes, &spelt).is_none())
        };
        let likeliest = CodePage::new().after(bytes);
        let choices = [likeliest, UTF_8, WINDOWS_1252, WINDOWS_1250, ISO_8859_2].into_iter();
        choices.min_by_key(|&it| expected.iter().filter(|name| lacks(it, name)).count()).unwrap_or(likeliest)
    });
    let utf8 = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(false)
        .bom_override(true)
        .build(bytes);
    budget.reserve(bytes.len())?;
    let (mut decoder, mut text) = (Decoder::new(utf8, Some), String::with_capacity(bytes.len()));
    while decoder.read(&mut text).map_err(|cause| Error::io("read", name, &cause))? {
        budget.tick(1 << 12)?;
    }
    Ok(text)
}

/// Replaces an error in a file that could not be decoded by one that says so.
pub(super) fn unless_undecoded(text: &str, error: Error) -> Error {
    match text.chars().take(3).collect::<Vec<_>>()[..] {
        _ if error.is_limit() || error.place().is_some() => error,
        ['P', 'K', '\u{3}' | '␃'] => {
            Error::new("this file is a workbook or an archive, not text").help("save it as CSV")
        }
        ['\0' | '␀', ..] | [_, '\0' | '␀', ..] => {
            Error::new("this file is not text, or is UTF-16 without a byte-order mark")
                .help("save it as UTF-8")
        }
        _ => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn streamed(file: impl Read + Send) -> String {
        let (mut decoder, mut text) = (Decoder::new(file, tidy::plain_form), String::new());
        while decoder.read(&mut text).unwrap() {}
        text
    }

    #[test]
    fn marked_files_and_utf8_give_the_same_text_wherever_a_read_ends() {
        let saved = "1 paź\u{a0}\u{2212}1\r\n\r\n🙂\rx\n";
        let marked = format!("\u{feff}{saved}");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.clone().into(), saved.into()] {
            for (head, tail) in (0..bytes.len()).map(|at| bytes.split_at(at)) {
                assert_eq!(streamed(head.chain(tail)), "1 paź -1\n\n🙂\nx\n", "{head:?} {tail:?}");
            }
            let whole = text_of("", &bytes, &[], &Budget::default()).unwrap();
            assert_eq!(whole, "1 paź\u{a0}\u{2212}1\n\n🙂\nx\n");
        }
    }

    #[test]
    fn code_pages_are_told_however_late_they_show() {
        let texts = [
            ("café é", WINDOWS_1252),
            ("Pumpe Süd, 5 €\n", WINDOWS_1252),
            ("Paweł, Łódź\n", WINDOWS_1250),
            ("Мощность насоса\n", encoding_rs::WINDOWS_1251),
            ("ポンプの温度です\n", encoding_rs::SHIFT_JIS),
        ];
        for (text, encoding) in texts {
            for before in [0, BLOCK - 8, 3 * BLOCK + 5] {
                let text = "\n".repeat(before) + text;
                let bytes = encoding.encode(&text).0;
                assert_eq!(streamed(&*bytes).trim_start(), text.trim_start(), "after {before}");
                assert!(text_of("", &bytes, &[], &Budget::default()).unwrap() == text);
            }
        }
        assert_eq!(streamed(&b"1\xa02\xa03\n8\xa0lis"[..]), "1 2 3\n8 lis");
    }

    #[test]
    fn expected_names_choose_among_code_pages() {
        for name in ["µg/m³", "ľg/mł"] {
            assert_eq!(text_of("", b"\xb5g/m\xb3", &[name], &Budget::default()).unwrap(), name);
        }
    }

    #[test]
    fn a_line_is_given_out_before_the_next_is_asked_for() {
        struct Stalled;
        impl Read for Stalled {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                Err(io::ErrorKind::WouldBlock.into())
            }
        }
        let (mut decoder, mut text) = (Decoder::new(b"Pumpe S\xfcd\n".chain(Stalled), Some), String::new());
        while !text.ends_with('\n') {
            decoder.read(&mut text).unwrap();
        }
        assert_eq!(text, "Pumpe Süd\n");
    }
}
