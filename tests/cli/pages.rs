//! Pages, in a browser.

use serde_json::{Value, json};

use super::browser::{DESKTOP, PHONE, on_page, on_pages};
use super::files;
use super::report::{HOSTILE, page};
use crate::common::{engine, engine_on, scratch};

/// The lines that the page of a solved case must show: its cost, its count or its solution.
fn answer_of(spec: &str, case: &str, json: &Value) -> Vec<String> {
    let mut lines =
        Vec::from_iter(engine(&["solve", spec, case, "--witness"]).stdout.lines().map(String::from));
    // A page words the candidates in its own way, and may show another solution through them.
    if let Some(looks) =
        json["answer"]["looks"].as_array().filter(|_| json["answer"]["log_likelihood"].is_null())
    {
        lines = looks.iter().map(|look| look["states"][0].as_str().unwrap().into()).collect();
    }
    lines.retain(|line| line != "and more" && !line.starts_with("suspects, where"));
    lines
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_of_each_solvable_example_holds_its_answer_and_fits_a_phone() {
    let (mut pages, mut answers) = (Vec::new(), Vec::new());
    for spec in [files("specs", ".ron"), files("specs/puzzles", ".ron")].concat() {
        for json in
            engine(&["solve", &spec, "--format=json"]).json().iter().filter(|it| it["status"] == "solved")
        {
            let case = format!("--case={}", json["case"]);
            pages.push(page(&[&spec, &case]));
            answers.push((format!("{spec} {case}"), answer_of(&spec, &case, json)));
        }
    }
    let script = "
        const shown = document.body.innerText;
        all('details').forEach((it) => ((it.open = true), it.ontoggle?.()));
        const isSmall = (it) => it.offsetHeight > 0 && it.offsetHeight < 24;
        return {
            shown,
            width: document.documentElement.scrollWidth,
            clipped: all('pre').filter((it) => it.scrollHeight > it.clientHeight).length,
            small: all('button, input, summary').filter(isSmall).length,
        };";
    assert!(pages.len() > 60, "{}", pages.len());
    let spaced = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    for (found, (name, lines)) in on_pages(PHONE, &pages, script).iter().zip(answers) {
        let shown = spaced(found["shown"].as_str().unwrap());
        assert!(!lines.is_empty() && !shown.contains("The page does not have a solution"), "{name}");
        lines
            .iter()
            .for_each(|line| assert!(shown.contains(&spaced(line)), "{name}: `{line}` is not in {shown}"));
        assert_eq!([&found["width"], &found["clipped"], &found["small"]], [PHONE, 0, 0], "{name}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn on_a_phone_the_map_shows_and_lists_what_is_left_and_every_state_can_be_touched() {
    let script = "
        const strips = all('#map canvas');
        const seen = strips.map((strip) => placesOf(strip, 10, 0x1f5fbf));
        const lists = () => all('#map .left').map((it) => it.textContent);
        const [final, whole] = [lists(), text('#axis')];
        tap(strips[2], seen[2][0] + 9);
        const near = text('#pointed');
        for (let times = 0; times < 6; times++) $('#chart .closer').click();
        const touched = new Set();
        for (let at = 0; at <= 300; at++) {
            slide('#chart .pan', at / 300);
            for (let x = 5; x < strips[0].clientWidth; x += 40) finger(strips[0], 'pointermove', x), touched.add(text('#pointed'));
        }
        const end = text('#axis');
        finger(strips[0], 'pointerdown', 20), finger(strips[0], 'pointermove', 300), finger(strips[0], 'pointerup', 300);
        const isDragged = text('#axis') !== end && end !== whole;
        slide('#pass', 3);
        return [seen.map((it) => it.length > 0), final, near, touched.size, isDragged, lists()[1]];";
    let expected = json!([
        [true, true, true],
        ["5 left: 9:40 to 9:44", "10:00", "10:07"],
        "10:07 at look 3: remains, in 100% of the solutions",
        1440,
        true,
        "10:00, 10:10"
    ]);
    assert_eq!(on_page(PHONE, page(&["specs/clock.ron"]), script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn the_keyboard_works_the_map_and_its_passes() {
    let script = "
        const after = (target, ...keys) => (keys.forEach((key) => press(target, key)), text('#pointed'));
        const told = [after('#map', 'ArrowRight'), after('#map', ...Array(5).fill('ArrowRight')), after('#map', 'ArrowDown')];
        after('#map', '+', '+', '+', '+');
        const axis = text('#axis');
        after('body', 'ArrowLeft');
        return [...told, axis, text('#caption')];";
    let found = on_page(DESKTOP, page(&["specs/clock.ron"]), script);
    let parts = [
        "9:40 at look 1: remains, in 20%",
        "9:45 at look 1: removed by pass 7",
        "10:00 at look 2",
        "10:0010:01",
        "Pass 6 of 7",
    ];
    assert!((0..5).all(|at| found[at].as_str().unwrap().contains(parts[at])), "{found}");
}

#[test]
#[ignore = "needs Chromium"]
fn a_nonogram_fills_in_and_its_open_cells_are_empty() {
    let script = "
        const state = (root) => {
            const canvas = $(`${root} canvas`);
            const pixels = new Uint32Array(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer);
            return [new Set(pixels).size, pixels[0] === 0xffffffff, $(`${root} .dots`).getAttribute('d') !== ''];
        };
        const found = [0, 6].flatMap((at) => (slide('#step', at), slide('#pass', at), [state('#pictures'), state('#replays')]));
        return [found, text('#pictures .indexes')];";
    let (blank, midway) = (json!([1, true, false]), json!([2, true, true]));
    let found = on_page(DESKTOP, page(&["specs/nonogram.ron"]), script);
    assert_eq!(found[0], json!([blank, blank, midway, midway]));
    assert!(found[1].as_str().unwrap().starts_with("1234567"), "{found}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_arrow_keys_step_through_a_puzzle_whose_givens_never_change() {
    let script = "
        const seen = (it) => all(it).filter((shape) => shape.getBoundingClientRect().width);
        const changed = () => seen('rect.removes').map((it) => [it.y.baseVal.value, it.x.baseVal.value]);
        const state = () => [text('#sentence').split(/ of |\\./)[0], seen('#pictures text').length - seen('.indexes text').length, changed()];
        const found = [state(), ($('#blank').click(), state()), (press('body', 'ArrowRight'), state())];
        return [...found, (press('#onward', 'ArrowLeft'), state()), text('.indexes')];";
    let data = r#"{"b": 2, "clues": {"given": [[1, 2, 3, null], [3, 4, 1, 2], [2, 1, 4, 3], [4, 3, 2, 1]]}}"#;
    let page = page(&["specs/puzzles/sudoku.ron", "--input", &scratch("small.json", data)]);
    let blank = json!(["The blank puzzle", 15, []]);
    let expected = json!([blank, blank, ["Step 1", 16, [[0, 3]]], blank, "12341234"]);
    assert_eq!(on_page(DESKTOP, page, script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_step_has_its_sentence_and_its_change_on_the_screen() {
    let tall = format!(
        "(problem: \"nonogram\", cases: [(picture: [{}])])",
        "\"#.##\", \"####\", \"..#.\", ".repeat(25)
    );
    let script = "
        const box = (it) => $(it).getBoundingClientRect();
        const isInView = ({ top, bottom, left, right }) => top >= 0 && bottom <= innerHeight + 1 && left >= 0 && right <= innerWidth;
        $('#blank').click();
        return [...Array(40)].filter(() => {
            $('#onward').click();
            const [change, dock] = [$('rect.removes')?.getBoundingClientRect(), box('#dock')];
            const isCovered = change && change.right > dock.left && change.bottom > dock.top;
            return !isInView(box('#sentence b')) || isCovered || (change && !isInView(change));
        }).length;";
    let pages = [page(&[&scratch("tall.ron", tall)]), page(&["specs/puzzles/logic-grid.ron"])];
    for width in [PHONE, DESKTOP] {
        assert_eq!(on_pages(width, &pages, script), [0, 0], "{width}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_wide_figure_keeps_its_labels_legible_and_can_be_seen_whole() {
    let script = "
        const heights = all('.drawing text').map((it) => it.getBoundingClientRect()).filter((it) => it.width).map((it) => Math.max(it.width, it.height));
        const scrolls = () => $('.frame').scrollWidth > $('.frame').clientWidth + 5;
        return [Math.min(...heights) >= 10, scrolls(), ($('figcaption button').click(), scrolls())];";
    let pages = ["model", "puzzles/logic-grid"].map(|spec| page(&[&format!("specs/{spec}.ron")]));
    assert_eq!(on_pages(PHONE, &pages, script), [json!([true, true, false]), json!([true, true, false])]);
}

#[test]
#[ignore = "needs Chromium"]
fn impossible_and_hostile_cases_draw_without_a_script_error_or_an_injected_element() {
    let impossible = [
        ["specs/clock-misread.ron", "--case=1"],
        ["specs/polylines.ron", "--case=2"],
        ["specs/nurses.ron", "--case=2"],
    ];
    let mut pages = Vec::from(impossible.map(|args| page(&args)));
    pages.push(engine_on(HOSTILE, &["report", "{}", "-o-"]).stdout);
    let script = "return [$('svg').childElementCount > 0, document.images.length, document.documentElement.scrollWidth];";
    assert_eq!(on_pages(PHONE, &pages, script), vec![json!([true, 0, PHONE]); 4]);
}

/// 100,000 rows a minute apart, with 30 days missing in the middle, and 335 wrong readings. The worst are at the ends.
fn long_log() -> String {
    let row = |row: usize| {
        let time = 60 * row + if row < 50_000 { 0 } else { 30 * 86_400 - 60 };
        match row {
            1 => format!("{time},9500,no\n"),
            99_998 => format!("{time},9000,yes\n"),
            _ if row % 300 == 150 => format!("{time},3000,\n"),
            _ if row % 10_000 < 5000 => format!("{time},5,no\n"),
            _ => format!("{time},400,yes\n"),
        }
    };
    scratch("log.csv", String::from("time,watts,flow\n") + &String::from_iter((0..100_000).map(row)))
}

#[test]
#[ignore = "needs Chromium"]
fn a_log_has_a_true_time_axis_its_gaps_its_readings_and_its_suspects() {
    let page = page(&["specs/pump.ron", "--log", &long_log()]);
    assert!(page.len() < 5_000_000, "{}", page.len());
    let script = "
        const [heat, width] = [$('#heat'), $('#heat').clientWidth];
        const hover = (x) => (finger(heat, 'pointermove', x), text('#belief'));
        const inGap = [...Array(100).keys()].filter((at) => hover(((at + 0.5) * width) / 100).startsWith('No rows for 30 days')).length;
        const zoomed = all('#suspects button').slice(0, 2).map((suspect) => {
            suspect.click();
            for (let times = 0; times < 4; times++) $('#chances .closer').click();
            return [placesOf(heat, 8, 0xb3362b).length > 0, text('#belief')];
        });
        press('#timeline', 'ArrowLeft');
        return [inGap, zoomed, text('#belief'), text('#chances .note'), all('#lanes .heading').map((it) => it.textContent)];";
    let expected = json!([
        // The gap is 30 of the log's 99 days, and the chart has narrow margins.
        28,
        [
            [true, "look 2 at 60: pump=off 100%; read watts=9500 flow=no"],
            [true, "look 99999 at 8591820: pump=running 100%; read watts=9000 flow=yes"]
        ],
        "look 99998 at 8591760: pump=running 100%; read watts=400 flow=yes",
        "The worst 100 of 335 suspects, all of which are marked:",
        ["pump", "watts", "flow"]
    ]);
    assert_eq!(on_page(PHONE, page, script), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn in_print_no_text_is_cut_off() {
    let script = "
        const print = [...document.styleSheets[0].cssRules].find((rule) => rule.conditionText === 'print');
        print.media.mediaText = 'all';
        return all('pre, #suspects, .frame').filter((it) => it.scrollHeight > it.clientHeight + 5 || it.scrollWidth > it.clientWidth + 5).length;";
    let pages =
        ["pump", "puzzles/logic-grid", "model-fifteen"].map(|spec| page(&[&format!("specs/{spec}.ron")]));
    assert_eq!(on_pages(PHONE, &pages, script), [0, 0, 0]);
}
