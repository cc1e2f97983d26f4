//! `engine solve`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::args::{AnswerFormat, SearchName, Solve};
use super::console::{self, Console, Exit};
use super::expect::Transcript;
use super::trace::Tracer;
use super::{files, interrupt, setup};
use crate::base::text::printable;
use crate::base::{Error, Result};
use crate::session::{Collector, Format, Forms, Options, Spec, Usage, write_followed};
use crate::{Registry, Strategy, Style};

pub fn solve(args: &Solve, registry: &Registry, console: &mut Console) -> Result<()> {
    let paths = args.source.specs(&args.specs, registry)?;

    let format = match args.format {
        Some(AnswerFormat::Pretty) => Format::Pretty,
        None if console::style().terminal => Format::Pretty,
        Some(AnswerFormat::Text) | None => Format::Text,
        Some(AnswerFormat::Json) => Format::Json,
        Some(AnswerFormat::Csv) => Format::Csv,
    };
    let options = &Options {
        witness: args.witness,
        shares: args.shares,
        threads: setup::threads(args.threads),
        portfolio: args.portfolio.map(NonZeroUsize::get),
        search: args.search.map(|name| match name {
            SearchName::Auto => Strategy::Auto,
            SearchName::Astar => Strategy::AStar,
            SearchName::Beam => Strategy::Beam,
        }),
        style: Style { grid: args.grid, pretty: format == Format::Pretty, ..console::style() },
        ..args.steering.applied_to(args.question.options(&args.source))?
    };
    if args.follow {
        return follow(args, (&paths, registry), (options, format), console);
    } else if let Some(trace) = &args.trace {
        check_trace(trace, &paths, args, registry)?;
    }
    let (mut tracer, usage) = (Tracer::new(args.trace.as_deref())?, &Usage::default());
    if tracer.is_some() && args.threads.is_some_and(|threads| threads.get() > 1) {
        console.idle("--threads", "runs without a trace, which follows one case at a time");
    }

    let (mut header, mut is_first) = (String::new(), true);
    setup::for_each_spec(&paths, console, |path, console| {
        if paths.len() > 1 && matches!(format, Format::Text | Format::Pretty) {
            let gap = if std::mem::take(&mut is_first) || format == Format::Text { "" } else { "\n" };
            console.print(&format!("{gap}== {} ==\n", printable(&path.display().to_string())))?;
        }
        let spec = &args.source.open(registry, path)?;
        let (expected, mut transcript) =
            (spec.expected().filter(|_| asks_as_written(options)), Transcript::default());
        let forms = Forms { format, also: &[], plain: expected.is_some() };
        spec.collect(
            (options, forms),
            usage,
            tracer.as_mut().map(|it| it as _),
            &mut |mut collected: Collector| {
                if format == Format::Csv {
                    collected.join_tables(&mut header);
                }
                console.print(&collected.text)?;
                collected.warnings.iter().for_each(|warning| console.warn_of_case(warning));
                collected.failures.iter().for_each(|(error, _)| console.report_case(error));
                transcript.add(&collected);
                Ok(())
            },
        )?;
        if options.is_cancelled() {
            return Ok(());
        }
        setup::warn_of_idle_constants(spec, console);
        if let Some(error) = expected.and_then(|expected| {
            transcript.difference(expected).filter(|_| !spec.is_also_answered_by(expected, options))
        }) {
            console.complain("failed", &spec.in_field("expect", error), Exit::Failed);
        }
        Ok(())
    });
    if options.is_cancelled() {
        console::note(interrupt::CUT_SHORT);
    }
    setup::warn_of_idle_options(usage, options, console);
    Ok(())
}

fn follow(
    args: &Solve,
    (paths, registry): (&[PathBuf], &Registry),
    (options, format): (&Options, Format),
    console: &mut Console,
) -> Result<()> {
    let ([path], [] | [_]) = (paths, &args.source.log[..]) else {
        return Err(Error::new("--follow takes one spec and one log"));
    };
    let mut spec = args.source.open_without_log(registry, path)?;
    let log = args.source.log.first().cloned().map_or_else(|| spec.own_log(options), |it| Ok(Some(it)))?;
    let log = log.ok_or_else(|| {
        Error::new("there is no log to follow").help("give one with --log, where - is standard input")
    })?;
    spec.await_log()?;
    let name = if log == Path::new("-") { "<stdin>".into() } else { log.display().to_string() };
    let mut follower = spec.follow(&name, options)?;
    setup::warn_of_idle_constants(&spec, console);
    let followed = follower
        .drain(&log, &mut |rows| console.print(&write_followed(rows, format)?).map(|()| !console.closed));
    // An interrupt is how following a file ends.
    if options.is_cancelled() { Ok(()) } else { followed }
}

/// Whether the spec's `expect` still applies.
fn asks_as_written(
    &Options { ask, samples, seed, best, case, shard, fewest_changes, gap, restarts, ahead, .. }: &Options,
) -> bool {
    ask.is_none()
        && !fewest_changes
        && gap.is_none()
        && shard.is_none()
        && samples.or(seed).or(best).or(case).or(restarts).or(ahead).is_none()
}

/// A slip such as `--trace specs/*.ron` must not cost a file.
fn check_trace(trace: &Path, specs: &[PathBuf], args: &Solve, registry: &Registry) -> Result<()> {
    if !trace.is_file() {
        return Ok(());
    }
    if trace.extension().is_some_and(|extension| extension == "ron") {
        return Err(Error::new(format_args!("cannot write {}: it looks like a spec", trace.display()))
            .help("give --trace a file of its own"));
    }
    files::check_distinct(
        trace,
        specs
            .iter()
            .chain(&files::expand(&args.source.input))
            .chain(&args.source.log)
            .chain(&args.steering.start)
            .chain(args.source.tables.iter().map(|it| &it.1))
            .map(PathBuf::as_path),
    )?;
    let mut specs =
        specs.iter().filter(|path| path.is_file()).filter_map(|path| Spec::open(registry, path).ok());
    specs.try_for_each(|spec| files::check_distinct(trace, spec.input_paths()))
}
