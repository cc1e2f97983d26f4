//! Puzzles on pages for print.

use super::markup::escaped;
use crate::answer::Grade;

/// How many puzzles, and how many solutions, a page has.
const ON_A_PAGE: [usize; 2] = [4, 12];

pub(crate) struct Entry {
    pub number: u64,
    pub name: Option<String>,
    pub grade: Option<Grade>,
    /// The blank puzzle and its solution, as SVG.
    pub pictures: [String; 2],
}

pub(crate) fn html(title: &str, entries: &[Entry]) -> String {
    let title = escaped(title);
    let part = |side: usize, class: &str, heading: &str| {
        let figure = |Entry { number, name, grade, pictures }: &Entry| {
            let name = name.as_ref().map(|it| format!(" {}", escaped(it))).unwrap_or_default();
            let grade =
                grade.filter(|_| side == 0).map(|it| format!("<span>{it}</span>")).unwrap_or_default();
            format!(
                "<figure><figcaption><b>{number}{name}</b> {grade}</figcaption>\n{}</figure>\n",
                pictures[side]
            )
        };
        let page = |on_it: &[Entry]| {
            format!(
                "<section class=\"{class}\">\n<h2>{heading}</h2>\n{}</section>\n",
                String::from_iter(on_it.iter().map(figure))
            )
        };
        String::from_iter(entries.chunks(ON_A_PAGE[side]).map(page))
    };
    format!(
        include_str!("assets/book.html"),
        title = title,
        style = include_str!("assets/book.css"),
        pages = part(0, "puzzles", &title) + &part(1, "solutions", "Solutions")
    )
}
