//! Files of clues other than `.non`: `.nin`, `.cwd`, `.mk`, Olšák's `.g` and webpbn's XML.

use engine::Random;
use serde_json::{Value, json};

use super::reference::{Clue, Clues, noise};
use crate::common::{Output, engine, scratch, solve};

const NIN: &str = "3 2\n1 1\n2\n2\n1\n1\n";
const G: &str =
    "A flag\n#d\n 0:  white\n 1:* black\n r:% #ff0000 poppy\n: rows\n1r 1\n2\n: columns\n1r 1\n2\n: end\n";
const XML: &str = r#"<?xml version="1.0"?>
<!DOCTYPE pbn SYSTEM "pbn-0.3.dtd">
<puzzleset>
<puzzle type="grid" defaultcolor="black">
<title>Caf&eacute; &amp; flag</title>
<color name="red" char="r">f00</color>
<clues type="columns"><line><count color="red">1</count><count>1</count></line><line><count>2</count></line></clues>
<clues type="rows"><line><count color="red">1</count><count>1</count></line><line><count>2</count></line></clues>
</puzzle>
</puzzleset>
"#;

/// Solves a file under a spec, so that any name will do.
pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Output {
    engine(&["solve", "specs/nonogram.ron", "--input", &scratch(name, bytes), "--format", "json"])
}

pub fn answer(name: &str, bytes: impl AsRef<[u8]>) -> Value {
    let output = read(name, bytes);
    assert_eq!((output.code, output.json().len()), (0, 1), "{output:?}");
    output.json().remove(0)["answer"].take()
}

pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, message: &str) {
    let output = read(name, bytes);
    assert!(output.code == 2 && output.stderr.contains(message), "{output:?} lacks {message}");
}

/// The same text as editors on other systems save it.
pub fn as_saved(text: &str) -> [Vec<u8>; 3] {
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    [format!("\u{feff}{}\r\n", text.replace('\n', " \r\n")).into(), text.trim_end().into(), wide]
}

fn lines(clues: &[Clue]) -> String {
    let run = |&(length, colour): &(usize, char)| format!("{length}{colour}").replace('#', "");
    let line = |clue: &Clue| {
        if clue.is_empty() { "0".into() } else { Vec::from_iter(clue.iter().map(run)).join(" ") }
    };
    clues.iter().map(|clue| line(clue) + "\n").collect()
}

fn elements(clues: &[Clue]) -> String {
    let count = |&(length, colour): &(usize, char)| match colour {
        '#' => format!("<count>{length}</count>"),
        _ => format!("<count color='{colour}'>{length}</count>"),
    };
    clues.iter().map(|clue| format!("<line>{}</line>\n", String::from_iter(clue.iter().map(count)))).collect()
}

/// The clues in each format that can hold them, by its extension.
fn written(clues: &Clues, has_colours: bool) -> Vec<(&'static str, String)> {
    let (width, height) = (clues.columns.len(), clues.rows.len());
    let (rows, columns) = (lines(&clues.rows), lines(&clues.columns));
    let xml = format!(
        "<puzzleset><puzzle><color name='r' char='r'>f00</color><color name='g' char='g'>008000</color>\n\
         <clues type='rows'>{}</clues><clues type='columns'>{}</clues></puzzle></puzzleset>\n",
        elements(&clues.rows),
        elements(&clues.columns)
    );
    let mut files = vec![
        ("xml", xml),
        ("g", format!("#D\n1:* black\nr:r red\ng:g green\n: rows\n{rows}: columns\n{columns}: end\n")),
        ("non", format!("width {width}\nheight {height}\nrows\n{rows}columns\n{columns}")),
        ("nin", format!("{width} {height}\n{rows}{columns}")),
        ("cwd", format!("{height}\n{width}\n{rows}\n{columns}")),
        ("mk", format!("{height} {width}\n{rows}#\n{columns}")),
    ];
    files.truncate(if has_colours { 3 } else { 6 });
    files
}

#[test]
fn every_format_gives_the_same_puzzle_with_or_without_its_name() {
    let mut random = Random::new(1);
    for (size, colours) in [((7, 4), "#"), ((3, 12), "#"), ((1, 5), "#"), ((6, 5), "#rg")] {
        let clues = Clues::of(&noise(&mut random, size, 50, colours));
        let expected = solve(&clues.spec("")).remove(0)["answer"].take();
        for (extension, text) in written(&clues, colours != "#") {
            let alone = engine(&["solve", &scratch(&format!("in.{extension}"), &text), "--format=json"]);
            let unnamed = as_saved(&text).map(|bytes| answer("in", bytes));
            for found in unnamed.iter().chain([&alone.json()[0]["answer"]]) {
                assert_eq!(
                    (&found["grid"], &found["solutions"]),
                    (&expected["grid"], &expected["solutions"]),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn a_blank_line_can_be_a_line_without_runs() {
    for (name, text) in [
        ("in.nin", "1 3\n1\n\n1\n1 1\n"),
        ("in.cwd", "3\n1\n1\n\n1\n\n1 1\n"),
        ("in.mk", "3 1\n1\n\n1\n#\n1 1\n"),
        ("in.g", ":\n1\n\n1\n:\n1 1\n"),
    ] {
        assert_eq!(answer(name, text)["grid"], json!(["#", ".", "#"]), "{name}");
    }
}

#[test]
fn colours_and_titles_are_kept() {
    for (name, text) in [("in.g", G), ("in.xml", XML)] {
        let colors = json!({ ".": "#ffffff", "#": "#000000", "r": "#ff0000" });
        assert_eq!(answer(name, text), json!({ "solutions": "one", "grid": ["r#", "##"], "colors": colors }));
    }
    assert_eq!(read("in.xml", XML).json()[0]["name"], "Café & flag");
}

#[test]
fn an_xml_set_holds_several_puzzles_which_may_be_goals_alone() {
    let goal = r#"<puzzle backgroundcolor="black"><color name="white" char="w">fff</color>
        <solution type="saved"><image>|??|</image></solution>
        <solution><image> |wX| |w[w]| </image></solution></puzzle></puzzleset>"#;
    let lines = read("in.xml", XML.replace("</puzzleset>", goal)).json();
    let grids = Vec::from_iter(lines.iter().map(|line| &line["answer"]["grid"]));
    assert_eq!(grids, [&json!(["r#", "##"]), &json!(["#.", "##"])]);
}

#[test]
fn bad_lists_of_clues_are_refused_at_their_place() {
    for (name, text, message) in [
        (
            "in.nin",
            NIN.replace("3 2", "2 3"),
            ":1:1: the puzzle is 2 wide and 3 high, but its clues add up only if",
        ),
        ("in.nin", NIN.replace("3 2", "3 1001"), ":1:3: the height must be from 1 to 1000"),
        ("in.nin", format!("{NIN}1\n"), ":7:1: the puzzle is 3 wide and 2 high, but has more clues"),
        ("in.nin", NIN.replace("1 1\n", ""), "has clues for only 4 lines"),
        ("in.nin", NIN.replace("1 1", "1 1r"), ":2:3: `r` follows the length of a run"),
        ("in.nin", NIN.replace("1 1", "1 99999999999999999999"), ":2:3: the length of a run must be"),
        ("in.cwd", "2\n".into(), "the file ends before its size is complete"),
        ("in.g", G.replace("1r 1\n2\n: c", "1b 1\n2\n: c"), ":7:1: the colour `b` is not declared"),
        ("in.g", G.replace("#ff0000", "red/white"), ":7:1: triangles cannot be solved"),
        ("in.g", G.replace("#d", "#t"), ":2:1: triddlers cannot be solved"),
        ("in.g", G.replace(" 1:* black\n", ""), ":6:4: this run has no colour"),
        ("in.g", G.replace("r:%", "r %"), ":5:2: this is no declaration of a colour"),
        ("in.g", format!(":\n{}", "1\n".repeat(2000)), ":1002:1: there are 1001 rows"),
    ] {
        assert_refused(name, text, message);
    }
    assert_refused("in.nonpack.gz", b"\x1f\x8b\x08\0\0\0", "gzip");
}

#[test]
fn bad_xml_is_refused_at_its_place() {
    for (from, to, message) in [
        ("\"grid\"", "\"triddler\"", ":4:1: triddlers cannot be solved"),
        ("color=\"red\">1", "color=\"rose\">1", ":7:29: the colour `rose` is not declared"),
        ("<count>2", "<count>0", "blotted clues cannot be solved"),
        ("<count>2", "<count>two", ":7:86: expected the length of a run"),
        ("type=\"rows\"", "type=\"row\"", "did you mean `rows`?"),
        ("type=\"rows\"", "type=\"columns\"", ":8:1: the columns are given twice"),
        ("</title>", "</titel>", "not well-formed XML"),
        ("</puzzleset>", "", ":3:1: the file ends before this element does"),
        ("f00", "f0", ":6:1: `f0` is no known colour"),
        ("SYSTEM \"pbn-0.3.dtd\"", "[<!ENTITY a \"b\">]", ":2:1: a file that declares its own entities"),
        ("<title>", &"<b>".repeat(100_000), "nested past the limit"),
    ] {
        assert_refused("in.xml", XML.replacen(from, to, 1), message);
    }
    assert_refused("in.xml", "<?xml version=\"1.0\"?>\n<svg/>\n", "has no `<puzzle>`");
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds/nonogram");
    let (registry, mut random, mut outcomes) = (engine::Registry::builtin(), Random::new(1), [0, 0]);
    let path = scratch("damaged", "");
    for seed in std::collections::BTreeSet::from_iter(folder.read_dir().unwrap().map(|it| it.unwrap().path()))
    {
        let sound = std::fs::read(&seed).unwrap();
        for round in 0..60 {
            let (mut bytes, at) = (sound.clone(), random.below(sound.len()));
            match round % 4 {
                _ if round == 0 => {}
                0 => bytes.truncate(at),
                1 => _ = bytes.remove(at),
                2 => bytes[at] = sound[random.below(sound.len())],
                _ => _ = bytes.splice(at..at, "é\n".bytes().take(1 + random.below(3))),
            }
            std::fs::write(&path, &bytes).unwrap();
            let spec = format!("(problem: \"nonogram\", input: {path:?})");
            let error = match crate::common::answers(&registry, &spec, &engine::Options::default()) {
                Ok(answers) => answers.into_iter().find_map(|answer| answer.error),
                Err(error) => Some(error),
            };
            let text = error.map(|it| it.to_string()).unwrap_or_default();
            assert!(
                !text.contains("fault in the program") && (round > 0 || text.is_empty()),
                "{seed:?}: {text}"
            );
            outcomes[usize::from(text.is_empty())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}
