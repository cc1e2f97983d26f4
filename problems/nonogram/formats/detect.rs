//! Tells a file's format by what it holds, so that a pipe is as good as a name.

use engine::{Error, Input, Result};

use super::bare::Layout;
use super::{non, pbm, sketch};

/// No file needs more than this to show its format.
const MOST_SEEN: usize = 8 << 20;

pub(super) enum Format {
    Non,
    Bare(Layout),
    Olsak,
    Webpbn,
    Sketch,
    PlainPbm,
    RawPbm,
    Png,
}

pub(super) fn format(input: &mut Input) -> Result<Format> {
    if let Some(format) = by_signature(input)? {
        return Ok(format);
    }
    // A .non file may hold any other line, so it is ruled out first.
    let Some(length) = length_without_clue_block(input)? else { return Ok(Format::Non) };
    let (extension, signature) = (input.extension(), input.signature()?);
    let text = input.peek(length)?;
    if let Some(kind) = other_picture(&signature, text) {
        return Err(Error::new(format_args!("a picture in {kind} format cannot be read"))
            .help("save it as PNG or PBM, with one pixel for each cell"));
    }
    Ok(match extension.as_deref() {
        _ if text.starts_with('<') && (text.contains("<puzzle") || text.starts_with("<!--")) => {
            Format::Webpbn
        }
        _ if pbm::has_header(text, "P1") => Format::PlainPbm,
        Some("nin") => Format::Bare(Layout::Nin),
        Some("cwd") => Format::Bare(Layout::Cwd),
        Some("mk") => Format::Bare(Layout::Mk),
        Some("g") => Format::Olsak,
        Some("pbm") => Format::PlainPbm,
        Some("png") => Format::Png,
        Some("xml" | "pbn") => Format::Webpbn,
        _ => by_shape(text),
    })
}

fn by_signature(input: &mut Input) -> Result<Option<Format>> {
    let signature = input.signature()?;
    if signature.starts_with(b"\x1f\x8b") {
        return Err(Error::new("this file is compressed with gzip").help("unpack it with `gunzip`"));
    }
    let start = input.peek(16)?;
    Ok(if signature.starts_with(b"\x89PNG") {
        Some(Format::Png)
    } else if ["<?xml", "<!DOCTYPE pbn", "<puzzle"].iter().any(|tag| start.starts_with(tag)) {
        Some(Format::Webpbn)
    } else if start.starts_with("P4") && pbm::has_header(input.peek(4096)?, "P4") {
        Some(Format::RawPbm)
    } else {
        None
    })
}

/// How much text was looked through in vain, or `None` as soon as it shows itself to be `.non`.
fn length_without_clue_block(input: &mut Input) -> Result<Option<usize>> {
    let (mut line_start, mut seen, mut has_key) = (0, 0, false);
    while seen < MOST_SEEN {
        let text = input.peek(seen + 1)?;
        let is_over = text.len() == seen;
        let whole = if is_over { seen } else { text[seen..].rfind('\n').map_or(line_start, |at| seen + at) };
        for line in text[line_start..whole].lines().map(str::trim) {
            has_key |= non::is_key(line);
            if non::opens_block(line) || (has_key && line == non::DIVIDER) {
                return Ok(None);
            }
        }
        (line_start, seen) = (whole, text.len());
        if is_over {
            break;
        }
    }
    Ok(Some(seen))
}

fn other_picture(signature: &[u8], text: &str) -> Option<&'static str> {
    let starts: [(&[u8], _); 5] =
        [(b"\xff\xd8\xff", "JPEG"), (b"GIF8", "GIF"), (b"BM", "BMP"), (b"RIFF", "WebP"), (b"II*", "TIFF")];
    let by_start =
        starts.into_iter().find(|(start, _)| signature.contains(&0) && signature.starts_with(start));
    let netpbm = [("P2", "PGM"), ("P5", "PGM"), ("P3", "PPM"), ("P6", "PPM")];
    by_start.map(|it| it.1).or_else(|| Some(netpbm.into_iter().find(|it| pbm::has_header(text, it.0))?.1))
}

fn by_shape(text: &str) -> Format {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let starts_with_digit = |line: &str| line.starts_with(|c: char| c.is_ascii_digit());
    if lines().zip(lines().skip(1)).any(|(line, next)| line.starts_with(':') && starts_with_digit(next)) {
        return Format::Olsak;
    }
    if lines().any(non::is_key) {
        return Format::Non;
    }
    let numbers = |line: &str| {
        let words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        words.map(|word| word.bytes().all(|byte| byte.is_ascii_digit()).then_some(1)).sum::<Option<usize>>()
    };
    let mut sizes = lines().filter(|line| !line.starts_with('#')).map(numbers);
    match (sizes.next().flatten(), sizes.next().flatten()) {
        _ if sketch::is_bits(text) => Format::Sketch,
        (Some(2), _) if lines().skip(2).any(|line| line == "#") => Format::Bare(Layout::Mk),
        (Some(2), _) => Format::Bare(Layout::Nin),
        (Some(1), Some(1)) => Format::Bare(Layout::Cwd),
        _ if sketch::is_likely(text) => Format::Sketch,
        _ => Format::Non,
    }
}
