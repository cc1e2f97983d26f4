//! A page, and its sections that need no script of their own.

use std::fmt::Write;

use super::inline;
use super::markup::{escaped, notes, preformatted};
use crate::plugin::Figure;

/// A part of a page.
pub(crate) struct Section {
    pub(super) html: String,
    /// The scripts that it needs, in order.
    pub(super) scripts: &'static [&'static str],
}

pub(super) const FIGURES_SCRIPT: &str = include_str!("assets/figures.js");
pub(super) const ZOOM_SCRIPT: &str = include_str!("assets/zoom.js");
pub(super) const ZOOM_CONTROLS: &str = include_str!("assets/zoom.html");

/// What a page says first.
pub(crate) struct Gist<'a> {
    pub question: &'a str,
    /// The answer in one line, if it has such a form.
    pub verdict: Option<&'a str>,
    /// The rest of the answer, unless it stands below a picture.
    pub text: Option<&'a str>,
    pub notes: &'a [String],
    pub warnings: &'a [String],
}

impl Section {
    fn plain(id: &str, heading: &str, body: &str) -> Self {
        let heading =
            if heading.is_empty() { String::new() } else { format!("<h2>{}</h2>\n", escaped(heading)) };
        Self { html: format!("<section id=\"{id}\">\n{heading}{body}</section>\n"), scripts: &[] }
    }

    pub fn answer(Gist { question, verdict, text, notes: remarks, warnings }: Gist) -> Self {
        let mut body = format!("<p id=\"question\">{}</p>\n", escaped(question));
        body.extend(verdict.map(|verdict| format!("<p id=\"verdict\">{}</p>\n", escaped(verdict))));
        body.extend(
            warnings.iter().map(|warning| format!("<p class=\"warning\">{}</p>\n", escaped(warning))),
        );
        body.extend(text.map(preformatted));
        Self::plain("answer", "", &(body + &notes(remarks)))
    }

    pub fn text(id: &str, heading: &str, text: &str, remarks: &[String]) -> Self {
        Self::plain(id, heading, &(preformatted(text) + &notes(remarks)))
    }

    /// A text that the reader can fold away, and that is at first `open` or not.
    pub fn folded(id: &str, heading: &str, text: &str, (open, remarks): (bool, &[String])) -> Self {
        let (open, body) = (if open { " open" } else { "" }, preformatted(text) + &notes(remarks));
        let html = format!(
            "<details id=\"{id}\"{open}>\n<summary><h2>{}</h2></summary>\n{body}</details>\n",
            escaped(heading)
        );
        Self { html, scripts: &[] }
    }

    pub fn notes(sentences: &[String]) -> Self {
        Self::plain("notes", "", &notes(sentences))
    }

    /// Adds a section of figures after it.
    pub fn append(&mut self, id: &str, heading: &str, figures: &[Figure]) {
        let figures = String::from_iter(figures.iter().map(|figure| inline::still(figure, None)));
        self.html += &Self::plain(id, heading, &format!("<div class=\"figures\">{figures}</div>\n")).html;
    }

    /// `states` are those of the solution that they show.
    pub fn figures(figures: &[Figure], states: Option<&[usize]>) -> Self {
        let figures = String::from_iter(figures.iter().map(|figure| inline::still(figure, states)));
        let body = format!("<div class=\"figures\">{figures}</div>\n");
        Self { scripts: &[FIGURES_SCRIPT], ..Self::plain("figures", "", &body) }
    }

    /// The numbers and names of a spec's cases, of which the page's own is `own`.
    pub fn cases(cases: &[(u64, String)], own: u64, remarks: &[String]) -> Self {
        let mut body = notes(remarks) + "<ol>\n";
        for (number, name) in cases {
            let current = if *number == own { " aria-current=\"true\"" } else { "" };
            let _ = writeln!(body, "<li value=\"{number}\"{current}>{}</li>", escaped(name));
        }
        Self::plain("cases", "The cases", &(body + "</ol>\n"))
    }
}

pub(crate) struct Page {
    pub title: String,
    /// The spec, the case and the files that it read.
    pub origin: String,
    /// `solved`, `impossible` or `unknown`.
    pub status: &'static str,
    /// Its solution has been proved to be the best.
    pub is_best: bool,
    pub sections: Vec<Section>,
}

impl Page {
    pub fn html(&self) -> String {
        let mut scripts = vec![include_str!("assets/page.js")];
        for script in self.sections.iter().flat_map(|section| section.scripts) {
            if !scripts.contains(script) {
                scripts.push(script);
            }
        }
        format!(
            include_str!("assets/page.html"),
            title = escaped(&self.title),
            origin = escaped(&self.origin),
            class = self.status,
            status = match self.status {
                "unknown" => "not proved",
                _ if self.is_best => "proved best",
                status => status,
            },
            sections = String::from_iter(self.sections.iter().map(|section| &*section.html)),
            style = include_str!("assets/page.css"),
            script = scripts.concat(),
        )
    }
}
