//! `engine why` and `engine report`, the commands that look closely at one case.

use std::path::Path;

use super::args::{ReasonFormat, Report, Why};
use super::console::Console;
use super::{files, setup};
use crate::Registry;
use crate::base::text::printable_json;
use crate::base::{Error, Result};
use crate::session::{Options, Pin, Spec, Usage};

pub fn why(args: &Why, registry: &Registry, console: &mut Console) -> Result<()> {
    let (spec, options) =
        (args.source.open_one(registry, args.spec.as_ref())?, &args.question.options(&args.source));
    let named = args.var.as_deref().map(|name| spec.step_named(name, options)).transpose()?;
    let pin = named
        .or(args.step.map(|step| step.get() - 1))
        .zip(args.state.as_deref())
        .map(|(step, state)| Pin { step, state });
    let reason = spec.why(pin, options)?;
    warn_of_idle(&spec, options, console);
    Usage::default().idle(options).for_each(|(option, _)| console.idle(option, "`engine solve`"));
    console.print(&match args.format {
        ReasonFormat::Text => reason.text,
        ReasonFormat::Json => format!("{}\n", printable_json(&reason.json.to_string())),
    })
}

pub fn report(args: &Report, registry: &Registry, console: &mut Console) -> Result<()> {
    check_page_name(&args.output)?;
    let (spec, options) =
        (args.source.open_one(registry, args.spec.as_ref())?, &args.question.options(&args.source));
    files::check_distinct(&args.output, spec.input_paths().chain(args.spec.as_deref()))?;
    let usage = &Usage::default();
    let page = spec.page(options, usage)?;
    warn_of_idle(&spec, options, console);
    setup::warn_of_idle_options(usage, options, console);
    if args.output == Path::new("-") { console.print(&page) } else { files::replace(&args.output, &page) }
}

fn warn_of_idle(spec: &Spec, options: &Options, console: &mut Console) {
    setup::warn_of_idle_constants(spec, console);
    if options.shard.is_some() {
        console.idle("--shard", "commands that take many cases; choose one with --case");
    }
}

/// Programs go by a file's name, and would not open a page that is called a picture.
fn check_page_name(path: &Path) -> Result<()> {
    const OTHER_FORMATS: &str = "avif bmp csv doc docx eps gif jpeg jpg json jsonl md odt pdf png ps ron svg svgz tex tif tiff webp xlsx";
    let extension = path.extension().unwrap_or_default();
    let Some(format) = OTHER_FORMATS.split(' ').find(|format| extension.eq_ignore_ascii_case(format)) else {
        return Ok(());
    };
    let error = Error::new(format_args!(
        "cannot write {}: a report is HTML, not {}",
        path.display(),
        format.to_uppercase()
    ));
    Err(error.help(format_args!("write `-o {}`", path.with_extension("html").display())))
}
