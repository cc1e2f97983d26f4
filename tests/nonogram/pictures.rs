//! Clues from a picture: text, PBM, PNG, or a goal alone.

use engine::Random;
use png::{BitDepth, ColorType, Encoder};
use serde_json::json;

use super::formats::{answer, as_saved, assert_refused, read};
use super::reference::{Clues, grid_of, noise};
use crate::common::{engine, scratch, solve};

fn png(size: (usize, usize), kind: ColorType, depth: BitDepth, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, size.0 as u32, size.1 as u32);
    encoder.set_color(kind);
    encoder.set_depth(depth);
    if kind == ColorType::Indexed {
        encoder.set_palette(&[255, 255, 255, 0, 0, 128]);
    }
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

/// Each row in whole bytes, from the highest bit.
fn packed(grid: &[String]) -> Vec<u8> {
    let byte =
        |cells: &[u8]| cells.iter().zip((0..8).rev()).map(|(&it, bit)| u8::from(it == b'#') << bit).sum();
    grid.iter().flat_map(|row| row.as_bytes().chunks(8).map(byte)).collect()
}

#[test]
fn every_kind_of_picture_gives_the_same_clues() {
    let mut random = Random::new(1);
    for size @ (width, height) in [(11, 5), (8, 9), (3, 4)] {
        let grid = noise(&mut random, size, 55, "#");
        let spelt = |filled: &str, blank: &str| -> String {
            let cell = |mark| if mark == '#' { filled } else { blank };
            grid.iter().flat_map(|row| row.chars().map(cell).chain(["\n"])).collect()
        };
        let samples = |filled: &[u8], blank: &[u8]| -> Vec<u8> {
            grid.concat().chars().flat_map(|mark| if mark == '#' { filled } else { blank }).copied().collect()
        };
        let texts = [
            spelt("#", "."),
            spelt("X", "-"),
            spelt("1", "0"),
            spelt("⬛", "⬜"),
            spelt("\"1\"; ", "\"0\"; "),
            spelt("1,", "0,").replace(",\n", "\n"),
            format!("P1\n# by hand\n{width} {height}\n{}", spelt("1 ", "0 ")),
            format!("width {width}\nheight {height}\ngoal \"{}\"\n", spelt("1", "0").replace('\n', "")),
        ];
        let binaries = [
            [format!("P4 {width} {height}\n").into_bytes(), packed(&grid)].concat(),
            png(size, ColorType::Indexed, BitDepth::One, &packed(&grid)),
            png(size, ColorType::Grayscale, BitDepth::Sixteen, &samples(&[0, 0], &[255, 255])),
            png(size, ColorType::Rgb, BitDepth::Eight, &samples(&[200, 0, 0], &[250, 250, 245])),
            png(size, ColorType::Rgba, BitDepth::Eight, &samples(&[0, 0, 0, 255], &[0; 4])),
            png(size, ColorType::GrayscaleAlpha, BitDepth::Eight, &samples(&[255, 255], &[0, 0])),
        ];
        let expected = solve(&Clues::of(&grid).spec("")).remove(0)["answer"].take();
        for bytes in texts.iter().flat_map(|text| as_saved(text)).chain(binaries) {
            assert_eq!(answer("in", &bytes), expected, "{}", String::from_utf8_lossy(&bytes));
        }
        assert_eq!(
            solve(&format!("(problem: \"nonogram\", cases: [(picture: {grid:?})])"))[0]["answer"],
            expected
        );
    }
}

#[test]
fn spaces_are_blanks_where_there_is_no_other() {
    assert_eq!(grid_of(&answer("in", "   ##\n  ###\n\n  #\n")), [".##", "###", "...", "#.."]);
}

#[test]
fn the_text_of_answers_can_be_read_again() {
    let grids = read("in", "one solution\n#.\n##\n\none solution\nrg\n.g\n").json();
    assert_eq!(
        Vec::from_iter(grids.iter().map(|line| grid_of(&line["answer"]))),
        [["#.", "##"], ["rg", ".g"]]
    );
}

#[test]
fn a_picture_keeps_its_colours() {
    let bytes = png((3, 1), ColorType::Rgb, BitDepth::Eight, &[0, 0, 0, 255, 128, 0, 255, 255, 255]);
    let found =
        engine(&["solve", &scratch("in.png", bytes), "--format=json"]).json().remove(0)["answer"].take();
    assert_eq!((&found["grid"], &found["colors"]["a"]), (&json!(["#a."]), &json!("#ff8000")));
    assert_eq!(grid_of(&answer("in", "🟥⬜\n🟩🟩\n")), ["r.", "gg"]);
}

#[test]
fn bad_pictures_are_refused_with_their_cause() {
    let grey = |width: usize, samples: &[u8]| png((width, 1), ColorType::Grayscale, BitDepth::Eight, samples);
    for (bytes, message) in [
        (b"#.#\n##\n#.#\n".to_vec(), ":2:1: row 2 is 2 wide, but the picture is 3 wide"),
        (b"#.#\n#?#\n".into(), ":2:2: `?` is no cell of a picture"),
        ("#.\n.#\n\n".repeat(10_001).into(), ":30001:1: the limit is 10000 pictures"),
        ("#.".repeat(501).into(), "past the limit of 1000 columns"),
        (b"P1 2 2\n1 0\n1 2\n".into(), ":3:3: a pixel is 0 or 1, not `2`"),
        (b"P1 2 2\n1 0\n1\n".into(), "the picture has the wrong size: 3 cells"),
        (b"P4 9 2\n\xff\x80\xff".into(), "9 by 2 pixels take 4 bytes, not 3"),
        (b"P4 4294967297 1\n\0".into(), "the width must be from 1 to 1000"),
        (b"width 2\nheight 2\ngoal 101\n".into(), ":3:1: the goal has the wrong size"),
        (b"goal 1011\n".into(), "the size of this goal is not known"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0".into(), "a picture in JPEG format cannot be read"),
        (grey(1001, &[0; 1001]), "the picture is 1001 by 1, past the limit"),
        (grey(30, &Vec::from_iter(0..30)), "more colours than the limit of 25"),
        (grey(2, &[0, 255])[..45].into(), "this is no sound PNG picture"),
    ] {
        assert_refused("in", bytes, message);
    }
}
