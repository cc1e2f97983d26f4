//! The command line's grammar. The comments on its items are the `--help` text.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};

use crate::Params;
use crate::session::Tolerance;

const AFTER_HELP: &str = "\
Start with:
  engine examples specs          write the example specs
  engine solve specs/clock.ron   answer one
  engine explain specs/puzzles/sudoku.ron
                                 solve a puzzle step by step
  engine describe constraints    see how to write your own

The manual is README.md and docs/ in the engine's source.

Exit codes:
  0  every case was answered; \"impossible\" is an answer
  1  an `expect` or a `verify` failed
  2  bad usage or input, or a failed write
  3  a limit on time, work or memory, or --gap, left some case unknown";

/// Solves, counts, optimises and explains problems of variables and constraints, or of states and moves, exactly.
#[derive(Parser)]
#[command(name = "engine", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Show each pass, and each better plan or bound, on standard error; -vv also shows what a pass removed
    #[arg(short, long, global = true, action = ArgAction::Count, display_order = 100)]
    pub verbose: u8,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Answer every case of the specs, in order
    Solve(Solve),
    /// Validate specs and their cases, and print no answer
    Check(Check),
    /// Explain why a state is or is not possible, or why a case is impossible
    Why(Why),
    /// Find the fewest constraints that an impossible case must give up, and a solution without them
    Repair(Repair),
    /// Solve a puzzle as a person would, step by step, and grade it
    Explain(Explain),
    /// Check the witnesses in solve's JSON output without using the solver
    Verify(Verify),
    /// Write one case as a self-contained HTML page, or as an SVG picture to print
    Report(Report),
    /// Write a new spec to standard output: new cases of a problem, or a new puzzle under a spec's rules
    Generate(Generate),
    /// Write a crate with a working plugin to start from
    New(New),
    /// Solve a FlatZinc file, with the options and the output of a MiniZinc solver
    Flatzinc(Flatzinc),
    /// Write what MiniZinc needs for `MZN_SOLVER_PATH=DIR minizinc --solver engine`
    Minizinc {
        /// Where to write engine.msc and the library of global constraints
        dir: PathBuf,
    },
    /// List the problems
    List,
    /// Show a problem's fields, its questions and a runnable example
    Describe {
        /// A name from `engine list`
        problem: String,
    },
    /// List the example specs, or write them into a folder
    Examples {
        /// Where to write them; files that are already there are kept
        dir: Option<PathBuf>,
    },
    /// List the tuning numbers that --param sets
    Params,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Solve {
    /// RON specs, nonograms or FlatZinc files; patterns such as specs/*.ron are expanded
    #[arg(required_unless_present = "input", value_name = "SPEC")]
    pub specs: Vec<PathBuf>,
    #[command(flatten)]
    pub source: CaseSource,
    #[command(flatten)]
    pub question: Question,
    #[command(flatten)]
    pub steering: Steering,
    /// The form of the answers [default: pretty on a terminal, otherwise text]
    #[arg(long, value_enum)]
    pub format: Option<AnswerFormat>,
    /// Add a solution to each answer
    #[arg(long)]
    pub witness: bool,
    /// Add to each candidate the share of the solutions that passes through it
    #[arg(long)]
    pub shares: bool,
    /// Print a puzzle's candidates as its grid, with ? for a cell that is open
    #[arg(long, conflicts_with_all = ["shares", "format"])]
    pub grid: bool,
    /// Print a line for each row of the log as it arrives, from a pipe or a growing file
    #[arg(long, conflicts_with_all = ["ask", "witness", "shares", "grid", "trace", "best", "samples", "seed", "restarts", "shard", "start", "gap", "portfolio", "search"])]
    pub follow: bool,
    /// Write what each pass removed to FILE as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Solve this many cases at once, or share out the search of fewer [default: one for each core]
    #[arg(long, value_name = "N", value_parser = from_one::<NonZeroUsize>)]
    pub threads: Option<NonZeroUsize>,
    /// Let N searches work together on each case that satisfies or optimises constraints [default: the threads
    /// divided by the cases]
    #[arg(long, value_name = "N", value_parser = from_one::<NonZeroUsize>)]
    pub portfolio: Option<NonZeroUsize>,
    /// How to search for a model's best run [default: auto]
    #[arg(long, value_enum, value_name = "METHOD", ignore_case = true)]
    pub search: Option<SearchName>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SearchName {
    /// Both in turns
    Auto,
    /// A* with dominance, which repeats no work but keeps every state
    #[value(alias = "a*")]
    Astar,
    /// Complete anytime beam search, which finds runs early and holds only a few layers
    #[value(alias = "cabs")]
    Beam,
}

#[derive(Args)]
pub struct Flatzinc {
    /// The model; - is standard input
    pub file: PathBuf,
    /// Print all solutions or, when optimising, each better one
    #[arg(short, long)]
    pub all_solutions: bool,
    /// Stop after N solutions; 0 is all
    #[arg(short, long, value_name = "N")]
    pub num_solutions: Option<u64>,
    /// When optimising, print each better solution
    #[arg(short, long)]
    pub intermediate: bool,
    /// Take the search annotations only as hints, which is usually faster
    #[arg(short, long)]
    pub free_search: bool,
    /// Print statistics
    #[arg(short, long)]
    pub statistics: bool,
    /// Let N searches work together [default: 1]
    #[arg(short, long, value_name = "N", value_parser = from_one::<NonZeroUsize>)]
    pub parallel: Option<NonZeroUsize>,
    /// The seed for the search's choices [default: 0]
    #[arg(short, long, value_name = "S", allow_negative_numbers = true)]
    pub random_seed: Option<i128>,
    /// Stop after this many milliseconds, with the best solution so far; 0 is no limit
    #[arg(short, long, value_name = "MS")]
    pub time_limit: Option<u64>,
    /// Stop if it needs more, such as 512M [default: half of what the process may have]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub max_memory: Option<u64>,
    #[command(flatten)]
    pub tuning: Tuning,
}

#[derive(Args)]
pub struct Tuning {
    /// Set a tuning number from `engine params`; may repeat
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = parameter, hide_short_help = true)]
    params: Vec<(String, String)>,
}

impl Tuning {
    pub fn params(&self) -> Option<Arc<Params>> {
        let mut params = Params::default();
        self.params.iter().try_for_each(|(name, value)| params.set(name, value)).ok()?;
        (!self.params.is_empty()).then(|| params.into())
    }
}

#[derive(Args)]
pub struct Check {
    /// RON specs, nonograms or FlatZinc files; patterns such as specs/*.ron are expanded
    #[arg(required_unless_present = "input", value_name = "SPEC")]
    pub specs: Vec<PathBuf>,
    /// Also hold the cases to the contest's bounds
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub source: CaseSource,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Args)]
pub struct Why {
    /// A RON spec, a nonogram or a FlatZinc file; its first case unless --case says otherwise
    #[arg(required_unless_present = "input")]
    pub spec: Option<PathBuf>,
    /// The look, variable or day, from 1
    #[arg(long, value_name = "K", requires = "state", group = "place", value_parser = from_one::<NonZeroUsize>)]
    pub step: Option<NonZeroUsize>,
    /// The same by its name, such as cell[0][2]
    #[arg(long, value_name = "NAME", requires = "state", group = "place")]
    pub var: Option<String>,
    /// A grid's cell by its row, from 1; a cell of two values needs no --state
    #[arg(long, value_name = "R", requires = "column", group = "place", value_parser = from_one::<NonZeroUsize>)]
    pub row: Option<NonZeroUsize>,
    /// That cell's column, from 1
    #[arg(long, value_name = "C", requires = "row", value_parser = from_one::<NonZeroUsize>)]
    pub column: Option<NonZeroUsize>,
    /// The state or value to ask about, as answers print it; for a model, any of its variables
    #[arg(long, value_name = "S", requires = "place", allow_hyphen_values = true)]
    pub state: Option<String>,
    /// Text for people, or one JSON object
    #[arg(long, value_enum, default_value_t)]
    pub format: ReasonFormat,
    #[command(flatten)]
    pub source: CaseSource,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Args)]
pub struct Repair {
    /// A RON spec, a nonogram or a FlatZinc file; its first case unless --case says otherwise
    #[arg(required_unless_present = "input")]
    pub spec: Option<PathBuf>,
    /// Give up only instances of this constraint, or entries of this clue; may repeat
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// Text for people, or one JSON object
    #[arg(long, value_enum, default_value_t)]
    pub format: ReasonFormat,
    /// Share out the search among this many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = from_one::<NonZeroUsize>)]
    pub threads: Option<NonZeroUsize>,
    #[command(flatten)]
    pub source: CaseSource,
}

#[derive(Args)]
pub struct Steering {
    /// Start from the values in FILE: a line of `solve --format json`, or an object like its `values`
    #[arg(long, value_name = "FILE")]
    pub start: Option<PathBuf>,
    /// Take only this variable from the start, so that only its changes count; may repeat
    #[arg(long, value_name = "VARIABLE", requires = "start")]
    pub only: Vec<String>,
    /// Before any cost, let as few values as possible differ from the start
    #[arg(long, requires = "start")]
    pub fewest_changes: bool,
    /// Stop, as at a limit, once the best cost is this near the bound, such as 1%
    #[arg(long, value_name = "PERCENT", value_parser = tolerance)]
    pub gap: Option<Tolerance>,
}

#[derive(Args)]
pub struct Explain {
    /// A RON spec, a nonogram or a FlatZinc file; its first case unless --case says otherwise
    #[arg(required_unless_present = "input")]
    pub spec: Option<PathBuf>,
    /// Stop after N steps
    #[arg(long, value_name = "N", value_parser = from_one::<NonZeroUsize>)]
    pub steps: Option<NonZeroUsize>,
    /// Show only the steps that settle the next cell
    #[arg(long, conflicts_with = "steps")]
    pub hint: bool,
    /// Start from the part-filled grid in FILE, with _ or ? for an open cell; - is standard input
    #[arg(long, value_name = "FILE")]
    pub filled: Option<PathBuf>,
    /// Text for people, or one JSON object
    #[arg(long, value_enum, default_value_t)]
    pub format: ReasonFormat,
    #[command(flatten)]
    pub source: CaseSource,
}

#[derive(Args)]
pub struct Verify {
    /// The spec that was solved
    #[arg(required_unless_present = "input")]
    pub spec: Option<PathBuf>,
    /// The output of `engine solve --format json --witness`; - is standard input
    #[arg(long, value_name = "FILE")]
    pub answers: PathBuf,
    #[command(flatten)]
    pub source: CaseSource,
}

#[derive(Args)]
pub struct Report {
    /// A RON spec, a nonogram or a FlatZinc file; its first case unless --case says otherwise
    #[arg(required_unless_present = "input")]
    pub spec: Option<PathBuf>,
    /// The page to write or, if its name ends in .svg, the blank puzzle; - is a page on standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Put every case on pages for print, with its number and grade, and the solutions at the back
    #[arg(long, conflicts_with_all = ["witness", "ask", "samples", "seed", "best", "start", "gap", "restarts", "ahead"])]
    pub book: bool,
    /// Draw the solution in an SVG picture; a page always shows one
    #[arg(long)]
    pub witness: bool,
    /// Share out the search among this many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = from_one::<NonZeroUsize>)]
    pub threads: Option<NonZeroUsize>,
    #[command(flatten)]
    pub steering: Steering,
    #[command(flatten)]
    pub source: CaseSource,
    #[command(flatten)]
    pub question: Question,
}

#[derive(Args)]
pub struct Generate {
    /// A name from `engine list`
    #[arg(required_unless_present = "from", conflicts_with_all = ["from", "case", "input", "constants"])]
    pub problem: Option<String>,
    /// Make a puzzle with one solution under the rules of this spec, or from this nonogram, PNG or PBM file
    #[arg(long, value_name = "SPEC")]
    pub from: Option<PathBuf>,
    /// How hard the puzzle is to be, as `engine explain` grades it [default: any, with no spare clue]
    #[arg(long, value_enum, ignore_case = true)]
    pub grade: Option<GradeName>,
    /// Keep the shown clues of a grid in this symmetry
    #[arg(long, value_enum, ignore_case = true, requires = "from")]
    pub symmetry: Option<SymmetryName>,
    /// Show every entry of this clue, even those that could be spared; may repeat
    #[arg(long, value_name = "CLUE", requires = "from")]
    pub keep: Vec<String>,
    /// Start from the spec's case N, from 1
    #[arg(long, value_name = "N", value_parser = from_one::<NonZeroU64>)]
    pub case: Option<NonZeroU64>,
    /// Start from a case in FILE, in the problem's native format; - is standard input
    #[arg(long, value_name = "FILE")]
    pub input: Vec<PathBuf>,
    /// Override a constant of the spec; may repeat
    #[arg(long = "const", value_name = "NAME=EXPRESSION", value_parser = definition)]
    pub constants: Vec<(String, String)>,
    /// The same seed gives the same output on every machine
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub seed: u64,
    /// The size of a case: looks, a board's side, or WIDTHxHEIGHT
    #[arg(long, value_name = "N|WxH", value_parser = size)]
    pub size: Option<(usize, usize)>,
    /// How many cases to write
    #[arg(long, value_name = "N", value_parser = from_one::<NonZeroUsize>)]
    pub cases: Option<NonZeroUsize>,
    /// Write the problem's native format instead of a spec
    #[arg(long)]
    pub native: bool,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum GradeName {
    Easy,
    Medium,
    Hard,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SymmetryName {
    /// The same after a half turn
    Turn,
    /// The same with left and right swapped
    Mirror,
    /// The same with rows and columns swapped
    Diagonal,
}

#[derive(Args)]
pub struct New {
    /// Where to write it; the folder's name becomes the crate's and the problem's
    pub dir: PathBuf,
    /// Depend on this checkout of the engine [default: the one this program was built from]
    #[arg(long, value_name = "PATH", conflicts_with = "git")]
    pub path: Option<PathBuf>,
    /// Depend on the engine in this Git repository
    #[arg(long, value_name = "URL", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub git: Option<String>,
}

#[derive(Args)]
pub struct CaseSource {
    /// Take the cases from FILE, in the problem's native format; - is standard input; may repeat
    #[arg(long, value_name = "FILE")]
    pub input: Vec<PathBuf>,
    /// Take each case's looks from the rows of FILE, in CSV or JSON Lines; - is standard input. Several are independent sequences
    #[arg(long, value_name = "FILE")]
    pub log: Vec<PathBuf>,
    /// Read the table NAME of the rules from FILE, in CSV or JSON Lines; - is standard input; may repeat
    #[arg(long = "table", value_name = "NAME=FILE", value_parser = table)]
    pub tables: Vec<(String, PathBuf)>,
    /// Take only case N, from 1
    #[arg(long, value_name = "N", value_parser = from_one::<NonZeroU64>)]
    pub case: Option<NonZeroU64>,
    /// Take only every Nth case, starting with the Kth
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<(u64, u64)>,
    /// Override a constant; may repeat
    #[arg(long = "const", value_name = "NAME=EXPRESSION", value_parser = definition)]
    pub constants: Vec<(String, String)>,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(Args)]
pub struct LimitArgs {
    /// Give up on a case after this long, as unknown
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time_limit: Option<Duration>,
    /// Give up on a case after N steps of a few nanoseconds, at the same point on every machine
    #[arg(long, value_name = "N", value_parser = from_one::<NonZeroU64>)]
    pub work_limit: Option<NonZeroU64>,
    /// Give up on a case that needs more, such as 512M [default: half of what the process may have]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub max_memory: Option<u64>,
    #[command(flatten)]
    pub tuning: Tuning,
}

#[derive(Args)]
pub struct Question {
    /// Override the questions in the spec
    #[arg(long, value_enum, ignore_case = true)]
    pub ask: Option<AskName>,
    /// How many solutions to sample or list [default: 1 to sample, 100 to list]
    #[arg(long, value_name = "N")]
    pub samples: Option<u64>,
    /// The seed for sampling, or for the choices of a search
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Rank the K best solutions of a case that minimizes or maximizes, or the K likeliest runs
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u64).range(1..=crate::session::MOST_RANKS))]
    pub best: Option<u64>,
    /// For Fit: also climb from N other starts, and keep the likeliest end
    #[arg(long, value_name = "N")]
    pub restarts: Option<u64>,
    /// For Probabilities and --follow: forecast the next N moves
    #[arg(long, value_name = "N")]
    pub ahead: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum AskName {
    Candidates,
    Count,
    Minimize,
    Maximize,
    Sample,
    List,
    Solve,
    Satisfy,
    Probabilities,
    Likeliest,
    Fit,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum AnswerFormat {
    /// Each case's question, its answer in words, and its solution
    Pretty,
    /// The bare answers, as a judge or an `expect` has them
    Text,
    /// One object a line
    Json,
    /// A table
    Csv,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum ReasonFormat {
    #[default]
    Text,
    Json,
}

fn from_one<T: std::str::FromStr>(text: &str) -> Result<T, &'static str> {
    text.parse().map_err(|_| "write a whole number, 1 or more")
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    let pair = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
    pair.filter(|&(k, n)| (1..=n).contains(&k)).ok_or("write K/N with K from 1 to N, such as 2/8")
}

fn size(text: &str) -> Result<(usize, usize), &'static str> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    width.parse().ok().zip(height.parse().ok()).ok_or("write a number, or WIDTHxHEIGHT such as 15x10")
}

fn definition(text: &str) -> Result<(String, String), &'static str> {
    let (name, expression) = text.split_once('=').ok_or("write NAME=EXPRESSION, such as discs=10")?;
    Ok((name.trim().into(), expression.into()))
}

fn table(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, file) = text.split_once('=').ok_or("write NAME=FILE, such as staff=april.csv")?;
    Ok((name.trim().into(), file.into()))
}

fn tolerance(text: &str) -> Result<Tolerance, String> {
    text.parse().map_err(|error: crate::Error| error.message().into())
}

fn parameter(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Params::default().set(name.trim(), value).map_err(|error| error.to_string())?;
    Ok((name.trim().into(), value.into()))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds > 0.0 && seconds.is_finite());
    let seconds = seconds.ok_or("write a positive number of seconds, such as 2.5")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    const FORM: &str = "write a positive size in bytes or with K, M, G or T, such as 512M";
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|&name| name == unit).ok_or(FORM)?;
    let bytes = number.trim().parse::<f64>().map_err(|_| FORM)? * 1024f64.powi(power as i32);
    if bytes >= 1.0 { Ok(bytes as u64) } else { Err(FORM) }
}
