//! Runs scripts on pages in headless Chromium, many pages at a time.

use std::process::Command;

use serde_json::Value;

use crate::common::scratch;

/// The width of a phone's screen.
pub const PHONE: usize = 390;
pub const DESKTOP: usize = 1100;

/// What every script can use.
const TOOLS: &str = "
    const [$, all] = [(it) => document.querySelector(it), (it) => [...document.querySelectorAll(it)]];
    const text = (it) => $(it).textContent;
    const press = (target, key) => $(target).dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true, cancelable: true }));
    const finger = (target, type, x) => target.dispatchEvent(new PointerEvent(type, { clientX: target.getBoundingClientRect().left + x, pointerType: 'touch', bubbles: true }));
    const tap = (target, x) => (finger(target, 'pointerdown', x), finger(target, 'pointerup', x));
    const slide = (target, value) => (($(target).value = value), $(target).dispatchEvent(new Event('input')));
    // The places, in CSS pixels, at which one row of a canvas has a colour.
    const placesOf = (canvas, y, color) => {
        const ratio = canvas.width / canvas.clientWidth;
        const row = new DataView(canvas.getContext('2d').getImageData(0, y * ratio, canvas.width, 1).data.buffer);
        return [...Array(canvas.width).keys()].filter((x) => row.getUint32(4 * x) === color * 256 + 255).map((x) => x / ratio);
    };";

/// What a script returns at the end of each page, on a screen of that width. An error on a page fails the test.
pub fn on_pages(width: usize, pages: &[String], script: &str) -> Vec<Value> {
    let frame = |(index, page): (usize, &String)| {
        let watch = format!(
            "<body><script>onerror = (message) => parent.errors.push(`{index}: ${{message}}`);</script>"
        );
        let probe =
            format!("<script>{TOOLS} parent.results[{index}] = (() => {{ {script} }})();</script></body>");
        let page = page.replace("<body>", &watch).replace("</body>", &probe);
        let page = html_escape::encode_double_quoted_attribute(&page);
        format!(r#"<iframe style="width:{width}px;height:700px;border:0" srcdoc="{page}"></iframe>"#)
    };
    let harness = format!(
        "<!doctype html><meta charset=utf-8><script>var [results, errors] = [[], []];
         onload = () => (document.body.textContent = `RESULT ${{JSON.stringify([results, errors])}} END`);</script>
         <body>{}</body>",
        String::from_iter(pages.iter().enumerate().map(frame))
    );
    let path = scratch("pages.html", harness);
    let mut browser = Command::new(std::env::var("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]);
    browser.args(["--disable-quic", "--disable-component-update", "--disable-sync", "--hide-scrollbars"]);
    // Chromium refuses to start as root with its sandbox on.
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        browser.arg("--no-sandbox");
    }
    browser.args(["--dump-dom", &format!("--user-data-dir={path}.profile"), &format!("file://{path}")]);
    let output = browser.output().unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    let json = dom.split_once("<body>RESULT ").and_then(|(_, rest)| rest.rsplit_once(" END"));
    let json = json.unwrap_or_else(|| panic!("no page ran: {}", String::from_utf8_lossy(&output.stderr))).0;
    let (results, errors): (Vec<Value>, Vec<String>) =
        serde_json::from_str(&html_escape::decode_html_entities(json)).unwrap();
    assert!(errors.is_empty() && results.len() == pages.len(), "{errors:?}");
    results
}

pub fn on_page(width: usize, page: String, script: &str) -> Value {
    on_pages(width, &[page], script).remove(0)
}
