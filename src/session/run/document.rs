//! Pages, pictures and new puzzles, with their warnings.

use super::generate::GenerateRequest;
use super::options::Options;
use super::usage::Usage;
use crate::answer::Grade;
use crate::base::Result;
use crate::session::load::spec::Spec;
use crate::session::render::reply::Document;

/// What [`Spec::document`] makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// The HTML of [`Spec::report`].
    Page,
    /// The SVG of [`Spec::picture`].
    Picture,
    /// The HTML of a book to print: every case with its number and its grade, and the solutions at the back.
    Book,
    /// The spec of [`Spec::generate`], with a puzzle of this grade.
    Puzzle(Option<Grade>),
}

impl Spec {
    /// A page, a picture or a new puzzle, with what there is to warn of.
    ///
    /// # Errors
    /// Those of the method that the [`Form`] names.
    pub fn document(&self, form: Form, options: &Options) -> Result<Document> {
        match form {
            Form::Page => self.page(options, &Usage::default()),
            Form::Book => self.book(options),
            Form::Picture => self.print_picture(options, &Usage::default()),
            Form::Puzzle(grade) => self.derive(
                &GenerateRequest { seed: options.seed.unwrap_or(1), grade, ..GenerateRequest::default() },
                options,
            ),
        }
    }

    /// A spec with the same rules and one new puzzle, as `engine generate --from` writes it. [`Options::seed`]
    /// chooses the puzzle, and [`Options::case`] a case to start from.
    ///
    /// # Errors
    /// If the problem makes no puzzles from a spec, or none of this grade is found within the limits.
    pub fn generate(&self, grade: Option<Grade>, options: &Options) -> Result<String> {
        self.document(Form::Puzzle(grade), options).map(|it| it.text)
    }
}
