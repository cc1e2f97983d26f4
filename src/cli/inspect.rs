//! `engine why`, `engine repair`, `engine explain` and `engine report`, the commands that look closely at one case.

use std::path::Path;

use super::args::{Explain, ReasonFormat, Repair, Report, Why};
use super::console::Console;
use super::{files, setup};
use crate::base::text::printable_json;
use crate::base::{Error, Result};
use crate::session::{Options, Pin, Reason, Request, Spec, Usage, read_entries};
use crate::{Registry, Style, Value};

pub fn why(args: &Why, registry: &Registry, console: &mut Console) -> Result<()> {
    let (spec, options) =
        (args.source.open_one(registry, args.spec.as_ref())?, &args.question.options(&args.source));
    let named = args.var.as_deref().map(|name| spec.step_named(name, options)).transpose()?;
    let cell = args
        .row
        .zip(args.column)
        .map(|(row, column)| spec.cell(row.get(), column.get(), options))
        .transpose()?;
    let step = named.or(args.step.map(|step| step.get() - 1)).or(cell.as_ref().map(|it| it.0));
    let why =
        |state: Option<&str>| spec.why(step.zip(state).map(|(step, state)| Pin { step, state }), options);
    let mut reasons = match (cell, &args.state) {
        (Some((_, Some(states))), None) => {
            states.iter().map(|it| why(Some(it))).collect::<Result<Vec<Reason>>>()?
        }
        (Some(_), None) => {
            return Err(Error::new("this cell has more than two values").help("choose one with --state"));
        }
        _ => vec![why(args.state.as_deref())?],
    };
    // What a cell cannot be tells why it is what it is.
    if reasons.iter().any(|reason| !reason.possible) {
        reasons.retain(|reason| !reason.possible);
    }
    warn_of_idle(&spec, options, console);
    Usage::default().idle(options).for_each(|(option, _)| console.idle(option, "`engine solve`"));
    reasons.into_iter().try_for_each(|reason| print(args.format, &reason.text, &reason.json, console))
}

pub fn repair(args: &Repair, registry: &Registry, console: &mut Console) -> Result<()> {
    let spec = args.source.open_one(registry, args.spec.as_ref())?;
    let options = args.source.options();
    let options = &Options {
        threads: setup::threads(args.threads),
        style: Style { pretty: true, ..options.style },
        ..options
    };
    let repair = spec.repair(&args.only, options)?;
    warn_of_idle(&spec, options, console);
    options.budget().write_out(|_| print(args.format, &repair.text, &repair.json, console))?;
    repair.limit.map_or(Ok(()), Err)
}

pub fn explain(args: &Explain, registry: &Registry, console: &mut Console) -> Result<()> {
    let (spec, options) = (args.source.open_one(registry, args.spec.as_ref())?, &args.source.options());
    let filled = args.filled.as_deref().map(read_entries).transpose()?;
    let walkthrough =
        spec.explain(&Request { steps: args.steps.map(Into::into), hint: args.hint, filled }, options)?;
    warn_of_idle(&spec, options, console);
    walkthrough.warnings.iter().for_each(|warning| console.warn(warning));
    print(args.format, &walkthrough.text, &walkthrough.json, console)?;
    walkthrough.limit.map_or(Ok(()), Err)
}

fn print(format: ReasonFormat, text: &str, json: &Value, console: &mut Console) -> Result<()> {
    match format {
        ReasonFormat::Text => console.print(text),
        ReasonFormat::Json => console.print(&format!("{}\n", printable_json(&json.to_string()))),
    }
}

pub fn report(args: &Report, registry: &Registry, console: &mut Console) -> Result<()> {
    check_page_name(&args.output)?;
    let is_svg = args.output.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"));
    let spec = args.source.open_one(registry, args.spec.as_ref())?;
    let options = &Options {
        witness: args.witness && is_svg,
        threads: setup::threads(args.threads),
        ..args.steering.applied_to(args.question.options(&args.source))?
    };
    files::check_distinct(
        &args.output,
        spec.input_paths().chain(args.spec.as_deref()).chain(args.steering.start.as_deref()),
    )?;
    let usage = &Usage::default();
    let page = match (args.book, is_svg) {
        (true, true) => {
            return Err(Error::new("a book has several pages, so it cannot be SVG")
                .help("write `-o book.html`, and print that"));
        }
        (true, false) => spec.book(options)?,
        (false, true) => spec.print_picture(options, usage)?,
        (false, false) => spec.page(options, usage)?,
    };
    if args.witness && !is_svg {
        console.idle("--witness", "an SVG picture; a page always shows a solution");
    }
    warn_of_idle(&spec, &Options { shard: options.shard.filter(|_| !args.book), ..options.clone() }, console);
    setup::warn_of_idle_options(usage, &Options { witness: false, ..options.clone() }, console);
    page.warnings.iter().for_each(|warning| console.warn(warning));
    let mut write = || {
        if args.output == Path::new("-") {
            console.print(&page.text)
        } else {
            files::replace(&args.output, &page.text)
        }
    };
    options.budget().write_out(|_| write())?;
    page.limit.iter().for_each(|limit| console.report(limit));
    Ok(())
}

fn warn_of_idle(spec: &Spec, options: &Options, console: &mut Console) {
    setup::warn_of_idle_constants(spec, console);
    if options.shard.is_some() {
        console.idle("--shard", "commands that take many cases; choose one with --case");
    }
}

/// Programs go by a file's name, and would not open a page that is called a picture.
fn check_page_name(path: &Path) -> Result<()> {
    const OTHER_FORMATS: &str =
        "avif bmp csv doc docx eps gif jpeg jpg json jsonl md odt pdf png ps ron svgz tex tif tiff webp xlsx";
    let extension = path.extension().unwrap_or_default();
    let Some(format) = OTHER_FORMATS.split(' ').find(|format| extension.eq_ignore_ascii_case(format)) else {
        return Ok(());
    };
    let error = Error::new(format_args!(
        "cannot write {}: a report is HTML or SVG, not {}",
        path.display(),
        format.to_uppercase()
    ));
    let [page, picture] = ["html", "svg"].map(|it| path.with_extension(it));
    Err(error.help(format_args!("write `-o {}`, or `-o {}` to print", page.display(), picture.display())))
}
