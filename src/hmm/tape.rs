//! Formulas as a list of operations, run on a block of rows at once and differentiated in reverse mode.
//!
//! A *wide* node depends on a column, and has a lane for each row. A *narrow* one depends only on the parameters, and is
//! worked out once for all rows. A formula that has no value gives NaN.

use foldhash::HashMap;

use crate::base::simd::vectorised;

pub(crate) type Node = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Exp,
    Ln,
    LnGamma,
    Sqrt,
    Floor,
    Round,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    /// `ln(exp(a) + exp(b))`
    LnSum,
    /// `a * ln(b)`, and 0 for an `a` of 0.
    TimesLn,
    Less,
    Equal,
    /// `b`, or 0 where the column `a` has no value.
    IfRead,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// By its bits.
    Constant(u64),
    Parameter(usize),
    Column(usize),
    /// A narrow node, in every lane.
    Spread(Node),
    Unary(Unary, Node),
    Binary(Binary, Node, Node),
    /// `peak - ((x - mean) * sharpness)²`, of these four in the order `x`, `mean`, `sharpness`, `peak`.
    Bell([Node; 4]),
    /// An index and the options, of which only the one picked needs a value.
    Pick(Node, Box<[Node]>),
}

/// Operands come before their operation, and no operation comes twice.
#[derive(Default)]
pub(crate) struct Tape {
    ops: Vec<Op>,
    is_wide: Vec<bool>,
    /// Whether it depends on a parameter.
    is_learnt: Vec<bool>,
    is_power: Vec<bool>,
    known: HashMap<Op, Node>,
}

impl Op {
    fn operands(&self) -> impl Iterator<Item = Node> {
        let (first, others) = match self {
            Self::Constant(_) | Self::Parameter(_) | Self::Column(_) => (None, &[][..]),
            &(Self::Spread(a) | Self::Unary(_, a)) => (Some(a), &[][..]),
            Self::Binary(_, a, b) => (Some(*a), std::slice::from_ref(b)),
            Self::Bell(operands) => (None, &operands[..]),
            Self::Pick(index, options) => (Some(*index), &options[..]),
        };
        first.into_iter().chain(others.iter().copied())
    }
}

impl Tape {
    pub fn len(&self) -> usize {
        self.ops.len()
    }

    pub fn op(&self, node: Node) -> &Op {
        &self.ops[node as usize]
    }

    pub fn is_wide(&self, node: Node) -> bool {
        self.is_wide[node as usize]
    }

    /// Whether it is made of powers of e in a way that lets its logarithm be taken part by part.
    pub fn is_power(&self, node: Node) -> bool {
        self.is_power[node as usize]
    }

    /// For each node, whether one of these depends on it.
    fn sources(&self, nodes: impl Iterator<Item = Node>) -> Vec<bool> {
        let mut is_source = vec![false; self.len()];
        nodes.for_each(|node| is_source[node as usize] = true);
        for (node, op) in self.ops.iter().enumerate().rev() {
            op.operands().for_each(|operand| is_source[operand as usize] |= is_source[node]);
        }
        is_source
    }

    /// The parameters that these depend on.
    pub fn parameters_of(&self, nodes: &[Node]) -> impl Iterator<Item = usize> {
        let sources = self.ops.iter().zip(self.sources(nodes.iter().copied())).filter(|it| it.1);
        sources.filter_map(|(op, _)| if let &Op::Parameter(place) = op { Some(place) } else { None })
    }

    /// The nodes whose values a node's derivative is made of.
    fn read_in_reverse(&self, node: Node) -> Vec<Node> {
        match *self.op(node) {
            _ if !self.is_learnt[node as usize] => Vec::new(),
            Op::Spread(_) | Op::Binary(Binary::Add | Binary::Subtract, ..) => Vec::new(),
            Op::Binary(Binary::IfRead, column, _) | Op::Pick(column, _) => vec![column],
            Op::Bell(operands) => operands.into(),
            _ => vec![node],
        }
    }

    pub fn constant(&mut self, value: f64) -> Node {
        self.add(Op::Constant(value.to_bits()))
    }

    pub fn add(&mut self, mut op: Op) -> Node {
        let is_wide = matches!(op, Op::Column(_) | Op::Spread(_)) || op.operands().any(|it| self.is_wide(it));
        let mut widen = |node: &mut Node| {
            *node = if self.is_wide(*node) == is_wide { *node } else { self.add(Op::Spread(*node)) }
        };
        match &mut op {
            Op::Binary(_, a, b) => [a, b].into_iter().for_each(widen),
            Op::Bell(operands) => operands.iter_mut().for_each(widen),
            Op::Pick(index, _) => widen(index),
            _ => {}
        }
        *self.known.entry(op).or_insert_with_key(|op| {
            self.is_learnt
                .push(matches!(op, Op::Parameter(_)) || op.operands().any(|it| self.is_learnt[it as usize]));
            // A term that is negative has no logarithm, so a sum counts only if no term may be.
            let has_power = |it: Node| self.is_power[it as usize];
            let is_plus = |it: Node| has_power(it) || is_plain(&self.ops, it);
            let is_power = match *op {
                Op::Unary(Unary::Exp, _) => true,
                Op::Binary(Binary::Add | Binary::Min | Binary::Max, a, b) => {
                    is_plus(a) && is_plus(b) && (has_power(a) || has_power(b))
                }
                Op::Binary(Binary::Multiply | Binary::Divide, a, b) => has_power(a) || has_power(b),
                Op::Spread(narrow) => has_power(narrow),
                Op::Pick(_, ref options) => options.iter().copied().any(has_power),
                _ => false,
            };
            self.is_power.push(is_power);
            self.is_wide.push(is_wide);
            self.ops.push(op.clone());
            self.ops.len() as Node - 1
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Run {
    ForResults = 1,
    /// It works out only what the derivatives need.
    ForReverse = 2,
}

/// The values of the nodes that some results need, and the derivatives of a sum by those.
#[derive(Clone)]
pub(crate) struct Registers {
    /// The nodes that are needed: the narrow ones and the spread ones, and the other wide ones for each kind of run.
    needed: [Vec<Node>; 3],
    /// Where each node's lanes begin.
    offsets: Vec<usize>,
    lanes: usize,
    values: Vec<f64>,
    adjoints: Vec<f64>,
}

impl Registers {
    pub fn new(tape: &Tape, results: impl Iterator<Item = Node>, lanes: usize) -> Self {
        let (is_needed, mut needed, mut size) = (tape.sources(results), <[Vec<Node>; 3]>::default(), 0);
        let offset = |(node, is_needed): (Node, bool)| {
            let first = size;
            if is_needed {
                needed[usize::from(tape.is_wide(node) && !matches!(tape.op(node), Op::Spread(_)))].push(node);
                size += if tape.is_wide(node) { lanes } else { 1 };
            }
            first
        };
        let offsets = (0..).zip(is_needed).map(offset).collect();
        let is_read = tape.sources(needed[1].iter().flat_map(|&node| tape.read_in_reverse(node)));
        needed[2] = needed[1].iter().copied().filter(|&node| is_read[node as usize]).collect();
        Self { needed, offsets, lanes, values: vec![0.0; size], adjoints: vec![0.0; size] }
    }

    /// The work of a run on so many rows.
    pub fn work(&self, rows: usize) -> usize {
        self.needed[1].len() * (2 + rows / 2)
    }

    pub fn set_parameters(&mut self, tape: &Tape, parameters: &[f64]) {
        for at in 0..self.needed[0].len() {
            let node = self.needed[0][at];
            self.evaluate(tape, node, if tape.is_wide(node) { self.lanes } else { 1 }, &mut |place, out| {
                out[0] = parameters[place]
            });
        }
    }

    /// `read` fills in a column for so many rows.
    pub fn run(&mut self, tape: &Tape, (rows, run): (usize, Run), mut read: impl FnMut(usize, &mut [f64])) {
        let run = run as usize;
        (0..self.needed[run].len()).for_each(|at| self.evaluate(tape, self.needed[run][at], rows, &mut read));
    }

    /// A result, row by row without end.
    #[inline]
    pub fn lanes(&self, tape: &Tape, node: Node) -> impl Iterator<Item = f64> {
        let (values, step) = (&self.values[self.offsets[node as usize]..], usize::from(tape.is_wide(node)));
        (0..).map(move |lane| values[lane * step])
    }

    /// Appends a result for so many rows.
    pub fn append(&self, tape: &Tape, (node, rows): (Node, usize), out: &mut Vec<f64>) {
        let values = &self.values[self.offsets[node as usize]..];
        if tape.is_wide(node) {
            out.extend_from_slice(&values[..rows])
        } else {
            out.resize(out.len() + rows, values[0])
        }
    }

    /// Adds a result to the sum that is differentiated, with a factor for each row.
    #[inline]
    pub fn seed(&mut self, tape: &Tape, node: Node, factors: impl Iterator<Item = f64>) {
        let adjoints = &mut self.adjoints[self.offsets[node as usize]..];
        match (tape.is_learnt[node as usize], tape.is_wide(node)) {
            (false, _) => {}
            (true, true) => adjoints.iter_mut().zip(factors).for_each(|(adjoint, factor)| *adjoint += factor),
            (true, false) => adjoints[0] += factors.sum::<f64>(),
        }
    }

    /// Takes the derivatives back through the last run's rows, so that the next may begin.
    pub fn reverse(&mut self, tape: &Tape, rows: usize) {
        (0..self.needed[1].len()).rev().for_each(|at| self.pass_back(tape, self.needed[1][at], rows));
    }

    /// The derivatives by so many parameters. The sum then starts anew.
    pub fn gradient(&mut self, tape: &Tape, parameters: usize) -> Vec<f64> {
        let mut gradient = vec![0.0; parameters];
        for at in (0..self.needed[0].len()).rev() {
            let node = self.needed[0][at];
            if let &Op::Parameter(place) = tape.op(node) {
                gradient[place] = self.adjoints[self.offsets[node as usize]];
            }
            self.pass_back(tape, node, if tape.is_wide(node) { self.lanes } else { 1 });
        }
        gradient
    }

    fn evaluate(&mut self, tape: &Tape, node: Node, rows: usize, read: &mut dyn FnMut(usize, &mut [f64])) {
        vectorised!(self.evaluate_lanes(tape, node, rows, read));
    }

    #[inline(always)]
    fn evaluate_lanes(
        &mut self,
        tape: &Tape,
        node: Node,
        rows: usize,
        read: &mut dyn FnMut(usize, &mut [f64]),
    ) {
        let (earlier, own) = self.values.split_at_mut(self.offsets[node as usize]);
        let (out, from) = (&mut own[..rows], |node: Node| &earlier[self.offsets[node as usize]..]);
        match *tape.op(node) {
            Op::Constant(bits) => out.fill(f64::from_bits(bits)),
            Op::Parameter(place) | Op::Column(place) => read(place, out),
            Op::Spread(a) => out.fill(from(a)[0]),
            Op::Unary(op, a) => {
                let apply: fn(f64) -> f64 = match op {
                    Unary::Exp => f64::exp,
                    Unary::Ln => f64::ln,
                    Unary::LnGamma => libm::lgamma,
                    Unary::Sqrt => f64::sqrt,
                    Unary::Floor => f64::floor,
                    Unary::Round => f64::round,
                };
                out.iter_mut().zip(from(a)).for_each(|(out, &a)| *out = apply(a));
            }
            Op::Binary(op, a, b) => {
                let (a, b) = (from(a), from(b));
                let known =
                    |a: f64, b: f64, result: f64| if a.is_nan() || b.is_nan() { f64::NAN } else { result };
                match op {
                    Binary::Add => combine(out, a, b, |a, b| a + b),
                    Binary::Subtract => combine(out, a, b, |a, b| a - b),
                    Binary::Multiply => combine(out, a, b, |a, b| a * b),
                    Binary::Divide => combine(out, a, b, |a, b| if b == 0.0 { f64::NAN } else { a / b }),
                    Binary::Min => combine(out, a, b, |a, b| known(a, b, a.min(b))),
                    Binary::Max => combine(out, a, b, |a, b| known(a, b, a.max(b))),
                    Binary::LnSum => combine(out, a, b, |a, b| {
                        if a == b { a + 2f64.ln() } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
                    }),
                    Binary::TimesLn => {
                        combine(out, a, b, |a, b| if a == 0.0 && b >= 0.0 { 0.0 } else { a * b.ln() })
                    }
                    Binary::Less => combine(out, a, b, |a, b| known(a, b, f64::from(a < b))),
                    Binary::Equal => combine(out, a, b, |a, b| known(a, b, f64::from(a == b))),
                    Binary::IfRead => combine(out, a, b, |a, b| if a.is_nan() { 0.0 } else { b }),
                }
            }
            Op::Bell(operands) => {
                let [x, mean, sharpness, peak] = operands.map(|it| &from(it)[..rows]);
                for lane in 0..rows {
                    let scaled = (x[lane] - mean[lane]) * sharpness[lane];
                    out[lane] = peak[lane] - scaled * scaled;
                }
            }
            Op::Pick(index, ref options) => {
                let places = places(tape, options, &self.offsets);
                for (lane, (out, &index)) in out.iter_mut().zip(from(index)).enumerate() {
                    *out = picked(&places, index, lane).map_or(f64::NAN, |it| earlier[it]);
                }
            }
        }
    }

    /// Hands a node's derivative on to its operands, and clears it.
    fn pass_back(&mut self, tape: &Tape, node: Node, rows: usize) {
        if tape.is_learnt[node as usize] {
            vectorised!(self.pass_lanes_back(tape, node, rows));
        }
    }

    #[inline(always)]
    fn pass_lanes_back(&mut self, tape: &Tape, node: Node, rows: usize) {
        let Self { offsets, values, adjoints, .. } = self;
        let (earlier, own) = adjoints.split_at_mut(offsets[node as usize]);
        let (own, from) = (&mut own[..rows], |node: Node| &values[offsets[node as usize]..][..rows]);
        // The derivative by an operand, from the other operand, that one and the result.
        macro_rules! chain {
            ($operand:expr, $other:expr, $partial:expr) => {
                if tape.is_learnt[$operand as usize] {
                    accumulate(
                        &mut earlier[offsets[$operand as usize]..],
                        own,
                        [from($operand), from($other), from(node)],
                        $partial,
                    )
                }
            };
        }
        match *tape.op(node) {
            Op::Constant(_)
            | Op::Parameter(_)
            | Op::Column(_)
            | Op::Unary(Unary::Floor | Unary::Round, _)
            | Op::Binary(Binary::Less | Binary::Equal, ..) => {}
            Op::Spread(a) => earlier[offsets[a as usize]] += own.iter().sum::<f64>(),
            Op::Unary(Unary::Exp, a) => chain!(a, a, |_, _, result| result),
            Op::Unary(Unary::Ln, a) => chain!(a, a, |a, _, _| 1.0 / a),
            Op::Unary(Unary::LnGamma, a) => chain!(a, a, |a, _, _| digamma(a)),
            Op::Unary(Unary::Sqrt, a) => chain!(a, a, |_, _, result| 0.5 / result),
            Op::Binary(op, first, second) => {
                for (a, b, is_first) in [(first, second, true), (second, first, false)] {
                    match (op, is_first) {
                        (Binary::Subtract, false) => chain!(a, b, |_, _, _| -1.0),
                        (Binary::Multiply, _) => chain!(a, b, |_, b, _| b),
                        (Binary::Divide, true) => chain!(a, b, |_, b, _| 1.0 / b),
                        (Binary::Divide, false) => chain!(a, b, |a, _, result| -result / a),
                        (Binary::Min | Binary::Max, _) => {
                            chain!(a, b, |a, b, result| if a == b { 0.5 } else { f64::from(a == result) })
                        }
                        (Binary::LnSum, _) => chain!(a, b, |a, _, result| if a == f64::NEG_INFINITY {
                            0.0
                        } else {
                            (a - result).exp()
                        }),
                        (Binary::TimesLn, true) => chain!(a, b, |_, b, _| b.ln()),
                        (Binary::TimesLn, false) => {
                            chain!(a, b, |a, b, _| if b == 0.0 { 0.0 } else { b / a })
                        }
                        (Binary::IfRead, _) => chain!(a, b, |_, column, _| f64::from(!column.is_nan())),
                        _ => chain!(a, b, |_, _, _| 1.0),
                    }
                }
            }
            Op::Bell([x, mean, sharpness, peak]) => {
                let parts = [x, mean, sharpness].map(from);
                macro_rules! chain {
                    ($operand:expr, $partial:expr) => {
                        if tape.is_learnt[$operand as usize] {
                            accumulate(&mut earlier[offsets[$operand as usize]..], own, parts, $partial)
                        }
                    };
                }
                chain!(x, |x, mean, sharpness| -2.0 * (x - mean) * sharpness * sharpness);
                chain!(mean, |x, mean, sharpness| 2.0 * (x - mean) * sharpness * sharpness);
                chain!(sharpness, |x, mean, sharpness| -2.0 * (x - mean) * sharpness * (x - mean));
                chain!(peak, |_, _, _| 1.0);
            }
            Op::Pick(index, ref options) => {
                // What this adds to an option that is not learnt is never read.
                let places = places(tape, options, offsets);
                for (lane, (adjoint, &index)) in own.iter().zip(from(index)).enumerate() {
                    picked(&places, index, lane).inspect(|&it| earlier[it] += adjoint);
                }
            }
        }
        own.fill(0.0);
    }
}

/// Whether a node is a constant that is not negative.
fn is_plain(ops: &[Op], node: Node) -> bool {
    match ops[node as usize] {
        Op::Constant(bits) => f64::from_bits(bits) >= 0.0,
        Op::Spread(narrow) => is_plain(ops, narrow),
        _ => false,
    }
}

/// Where each option's lanes begin, and the step from one lane to the next.
fn places(tape: &Tape, options: &[Node], offsets: &[usize]) -> Vec<(usize, usize)> {
    options.iter().map(|&it| (offsets[it as usize], usize::from(tape.is_wide(it)))).collect()
}

#[inline(always)]
fn picked(places: &[(usize, usize)], index: f64, lane: usize) -> Option<usize> {
    places.get(index as i32 as usize).filter(|_| index >= 0.0).map(|(first, step)| first + lane * step)
}

#[inline(always)]
fn combine(out: &mut [f64], a: &[f64], b: &[f64], apply: impl Fn(f64, f64) -> f64) {
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        *out = apply(a, b);
    }
}

/// A lane that counts for nothing may have no value.
#[inline(always)]
fn accumulate(
    sums: &mut [f64],
    adjoints: &[f64],
    [a, b, results]: [&[f64]; 3],
    partial: impl Fn(f64, f64, f64) -> f64,
) {
    for ((((sum, &adjoint), &a), &b), &result) in sums.iter_mut().zip(adjoints).zip(a).zip(b).zip(results) {
        let term = adjoint * partial(a, b, result);
        *sum += if adjoint == 0.0 { 0.0 } else { term };
    }
}

/// The derivative of `ln Γ` at a positive number, by its recurrence and then its asymptotic series.
fn digamma(x: f64) -> f64 {
    let shift = (12.0 - x).ceil().clamp(0.0, 12.0);
    let (far, square) = (x + shift, (x + shift).powi(-2));
    let series = [1.0 / 132.0, -1.0 / 240.0, 1.0 / 252.0, -1.0 / 120.0, 1.0 / 12.0]
        .iter()
        .fold(0.0, |sum, it| (sum + it) * square);
    far.ln() - 0.5 / far - series - (0..shift as u8).map(|it| 1.0 / (x + f64::from(it))).sum::<f64>()
}
