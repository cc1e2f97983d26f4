//! States a formula as [`Options`], if all its domains are small and its rules are of the kinds that suit them.

use super::options::{Options, Place, TALLIED_WORDS, Tally, Term, Total};
use crate::base::set::{low_bits, ones};
use crate::base::{Budget, Result};
use crate::network::model::{Formula, Literal, Relation, Rule, Statement, Var};
use crate::network::search::satisfy::Search;

/// Each option has a set of all the options, and so has each row.
const MOST_OPTIONS: usize = 1 << 13;
const MOST_ROWS: usize = 1 << 13;
/// With no amount beyond this, no sum overflows.
const MOST_AMOUNT: i128 = 1 << 40;
/// Up to this total, an equation finds the options of an amount in a table.
const MOST_LOOKED_UP: i64 = 255;

/// A rule, without what the fixed variables settle. Variables go by their indexes.
enum Piece<'f> {
    Distinct(&'f [Var]),
    /// Any statement on up to two variables.
    Pair(&'f Statement, Vec<usize>),
    /// For each variable, what each of its values adds, from 0 up. Then the least and the most for the sum.
    Sum(Vec<(usize, Vec<i64>)>, i64, i64),
}

impl Piece<'_> {
    /// Whether it says only that at least one of some options is taken, or at most one, or both.
    fn is_choice(&self) -> bool {
        let Self::Sum(terms, least, most) = self else { return false };
        *least <= 1
            && (*most == 1 || *most >= terms.len() as i64)
            && terms.iter().flat_map(|it| &it.1).all(|&amount| amount <= 1)
    }
}

struct Compiler<'f> {
    /// For each variable, the values that the root leaves it. It is empty until a rule reads the variable.
    values: Vec<Vec<i64>>,
    formula: &'f Formula,
    search: &'f Search,
}

impl<'f> Compiler<'f> {
    /// `None` if it has too many.
    fn admit(&mut self, index: usize) -> Option<()> {
        if self.values[index].is_empty() {
            let (view, domains) = (self.search.map.view(Var::at(index)), &self.search.kernel.domains);
            let (low, high) =
                Some(domains.root_bounds(view)).filter(|(low, high)| high.abs_diff(*low) < 1 << 10)?;
            let is_left = |&value: &i64| {
                self.formula.domains[index].contains(value)
                    && (view.is_wide() || domains.root_bits(view) & view.bit(value) != 0)
            };
            self.values[index] = (low..=high).filter(is_left).collect();
        }
        (1..=64).contains(&self.values[index].len()).then_some(())
    }

    fn piece(&mut self, statement: &'f Statement) -> Option<Piece<'f>> {
        let mut open = Vec::new();
        statement.each_index(|index| open.push(index));
        open.iter().try_for_each(|&index| self.admit(index))?;
        open.retain(|&index| self.values[index].len() > 1);
        open.sort_unstable();
        open.dedup();
        let guard = statement.guard;
        let weighted =
            |literals: &mut dyn Iterator<Item = Literal>| Vec::from_iter(literals.map(|it| (1, it)));
        let (least, most) = (-MOST_AMOUNT << 20, MOST_AMOUNT << 20);
        let sum = match &statement.rule {
            Rule::Clause(literals) => {
                self.sum(&[], &weighted(&mut literals.iter().copied().chain([!guard])), [1, most])
            }
            _ if guard != Literal::TRUE => None,
            Rule::Distinct(vars) => return Some(Piece::Distinct(vars)),
            &Rule::Count { ref vars, value, least, most } => self.sum(
                &[],
                &weighted(&mut vars.iter().map(|it| it.equals(value))),
                [least as i128, most as i128],
            ),
            Rule::Linear(sum, relation)
                if *relation != Relation::Unequal && sum.constant.abs() < MOST_AMOUNT =>
            {
                let bounds = match relation {
                    Relation::Less => [least, -1],
                    Relation::AtMost => [least, 0],
                    Relation::AtLeast => [0, most],
                    Relation::Greater => [1, most],
                    _ => [0, 0],
                };
                self.sum(&sum.terms, &sum.weights, bounds.map(|it| it - sum.constant))
            }
            _ => None,
        };
        sum.filter(|it| open.len() > 2 || it.is_choice())
            .or_else(|| (open.len() <= 2).then_some(Piece::Pair(statement, open)))
    }

    fn sum(
        &self,
        terms: &[(i64, Var)],
        weights: &[(i64, Literal)],
        mut bounds: [i128; 2],
    ) -> Option<Piece<'f>> {
        let mut amounts = std::collections::BTreeMap::<usize, Vec<i128>>::new();
        let mut add = |index: usize, amount: &dyn Fn(i64) -> i128| {
            let own = amounts.entry(index).or_insert_with(|| vec![0; self.values[index].len()]);
            own.iter_mut()
                .zip(&self.values[index])
                .for_each(|(own, &value)| *own = own.saturating_add(amount(value)));
        };
        terms.iter().for_each(|&(factor, var)| {
            add(var.index(), &|value| i128::from(factor) * i128::from(var.value(value)))
        });
        weights.iter().for_each(|&(weight, literal)| {
            add(literal.var().index(), &|value| i128::from(weight) * i128::from(literal.holds_for(value)))
        });
        let (mut terms, mut whole) = (Vec::new(), 0);
        for (index, own) in amounts {
            let (&low, &high) = own
                .iter()
                .min()
                .zip(own.iter().max())
                .filter(|(low, high)| **low > -MOST_AMOUNT && **high < MOST_AMOUNT)?;
            (bounds, whole) = (bounds.map(|it| it - low), whole + high - low);
            terms.extend(
                (low < high).then(|| (index, Vec::from_iter(own.iter().map(|it| (it - low) as i64)))),
            );
        }
        let [least, most] = [bounds[0].clamp(0, whole + 1), bounds[1].clamp(-1, whole)].map(|it| it as i64);
        // All but one true is at most one false.
        if least == whole as i64 - 1 && most == whole as i64 && whole == terms.len() as i128 {
            terms.iter_mut().flat_map(|it| &mut it.1).for_each(|amount| *amount = 1 - *amount);
            return Some(Piece::Sum(terms, 0, 1));
        }
        Some(Piece::Sum(terms, least, most))
    }
}

/// The options as they are being filled in.
struct Builder<'b> {
    options: Options,
    values: &'b [Vec<i64>],
    places: Vec<Place>,
    rows: Vec<Vec<u64>>,
}

impl Builder<'_> {
    /// A variable's options, each with the position of its value. A lean one has only that of its greater value.
    fn of(&self, index: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let Place { word, mask } = self.places[index];
        ones(mask)
            .map(move |bit| 64 * word + bit)
            .zip(self.values[index].len() - mask.count_ones() as usize..)
    }

    fn set(&self, members: &[usize]) -> Vec<u64> {
        let mut set = vec![0; self.options.words];
        members.iter().for_each(|option| set[option / 64] |= 1 << (option % 64));
        set
    }

    fn choice(&mut self, members: &[usize], needs_one: bool, allows_only_one: bool) {
        let (set, words) = (self.set(members), self.options.words);
        for option in members.iter().filter(|_| allows_only_one) {
            self.options.excluded[option * words..].iter_mut().zip(&set).for_each(|(all, more)| *all |= more);
        }
        self.rows.extend(needs_one.then_some(set));
    }

    fn forbid(&mut self, option: usize) {
        self.options.levels[option / 64] &= !(1 << (option % 64));
    }

    fn distinct(&mut self, vars: &[Var]) {
        let (fixed, open): (Vec<Var>, Vec<Var>) =
            vars.iter().partition(|it| self.values[it.index()].len() == 1);
        let taken = Vec::from_iter(fixed.iter().map(|it| it.value(self.values[it.index()][0])));
        let mut all = Vec::new();
        for var in &open {
            all.extend(
                self.of(var.index()).map(|(option, at)| (var.value(self.values[var.index()][at]), option)),
            );
        }
        all.sort_unstable();
        // An option that gives two of the variables one value can no more be taken than one whose value is.
        let doubled = all.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
        Vec::from_iter(doubled.chain(all.iter().copied().filter(|it| taken.contains(&it.0))))
            .into_iter()
            .for_each(|it| self.forbid(it.1));
        all.retain(|it| !taken.contains(&it.0));
        let needs_all = all.chunk_by(|a, b| a.0 == b.0).count() <= open.len();
        for alike in all.chunk_by(|a, b| a.0 == b.0) {
            self.choice(&Vec::from_iter(alike.iter().map(|it| it.1)), needs_all, true);
        }
    }

    /// `false` if it has no open variable, and fails.
    fn pair(&mut self, statement: &Statement, open: &[usize]) -> bool {
        let values = self.values;
        let holds = |chosen: &[usize]| {
            statement.holds(&|var| {
                var.value(
                    values[var.index()]
                        [open.iter().position(|&it| it == var.index()).map_or(0, |at| chosen[at])],
                )
            })
        };
        match *open {
            [only] => self.of(only).filter(|it| !holds(&[it.1])).for_each(|it| self.forbid(it.0)),
            [first, second] => {
                for (a, b) in Vec::from_iter(
                    self.of(first)
                        .flat_map(|a| self.of(second).map(move |b| (a, b)))
                        .filter(|(a, b)| !holds(&[a.1, b.1])),
                ) {
                    for (own, other) in [(a.0, b.0), (b.0, a.0)] {
                        self.options.excluded[own * self.options.words + other / 64] |= 1 << (other % 64);
                    }
                }
            }
            _ => return holds(&[]),
        }
        true
    }

    fn total(&mut self, terms: &[(usize, Vec<i64>)], least: i64, most: i64) {
        let term = |(index, own): &(usize, Vec<i64>)| {
            let mut amounts = Box::new([0; 64]);
            let mut options =
                vec![0; if least == most && most <= MOST_LOOKED_UP { most as usize + 1 } else { 0 }];
            for (option, at) in self.of(*index) {
                amounts[option % 64] = own[at];
                options.get_mut(own[at] as usize).into_iter().for_each(|it| *it |= 1 << (option % 64));
            }
            Term {
                place: self.places[*index],
                amounts,
                options,
                is_monotone: own.is_sorted() || own.iter().rev().is_sorted(),
            }
        };
        let terms = terms.iter().map(term).collect();
        self.options.totals.extend(Some(Total { terms, least, most }).filter(|it| !it.terms.is_empty()));
    }
}

/// The search is at a fixpoint of its root, or beyond. `None` also if there is plainly no solution.
pub(super) fn options(formula: &Formula, search: &Search, budget: &Budget) -> Result<Option<Options>> {
    let mut compiler = Compiler { values: vec![Vec::new(); formula.domains.len()], formula, search };
    compiler.values[0] = vec![0];
    if formula.statements.len() > 16 * MOST_ROWS
        || formula.outputs.iter().try_for_each(|var| compiler.admit(var.index())).is_none()
    {
        return Ok(None);
    }
    let mut pieces = Vec::new();
    for statement in &formula.statements {
        let Some(piece) = compiler.piece(statement) else { return Ok(None) };
        budget.tick(
            100 + match &piece {
                Piece::Pair(_, open) => {
                    20 * open.iter().map(|&it| compiler.values[it].len()).product::<usize>()
                }
                Piece::Sum(terms, ..) => 50 * terms.len(),
                Piece::Distinct(vars) => 100 * vars.len(),
            },
        )?;
        pieces.push(piece);
    }
    let values = &compiler.values[..];

    // A bool that is only ever chosen needs no option for being false.
    let mut is_lean = Vec::from_iter(values.iter().map(|it| it.len() == 2));
    for piece in &pieces {
        match (piece, piece.is_choice()) {
            (Piece::Distinct(vars), _) => vars.iter().for_each(|var| is_lean[var.index()] = false),
            (Piece::Pair(_, open), _) => open.iter().for_each(|&index| is_lean[index] = false),
            (Piece::Sum(terms, ..), is_choice) => {
                terms.iter().for_each(|(index, amounts)| is_lean[*index] &= is_choice && amounts[0] == 0)
            }
        }
    }
    let (mut options, mut places) = (Options::default(), vec![Place::default(); values.len()]);
    for (index, own) in values.iter().enumerate().filter(|it| it.1.len() > 1) {
        let own = &own[usize::from(is_lean[index])..];
        if options.meanings.len() % 64 + own.len() > 64 {
            options.meanings.resize(options.meanings.len().next_multiple_of(64), (Var::constant(0), 0));
        }
        places[index] = Place {
            word: options.meanings.len() / 64,
            mask: low_bits(own.len()) << (options.meanings.len() % 64),
        };
        options.meanings.extend(own.iter().map(|&value| (Var::at(index), value)));
    }
    let (count, words) = (options.meanings.len(), options.meanings.len().div_ceil(64));
    if !(1..=MOST_OPTIONS).contains(&count) {
        return Ok(None);
    }
    budget.reserve(32 * count * words).and_then(|()| budget.tick(4 * count * words))?;
    (options.words, options.excluded, options.levels) = (words, vec![0; count * words], vec![0; 2 * words]);
    places.iter().for_each(|place| options.levels[place.word] |= place.mask);
    options.telling = if formula.has_auxiliaries { vec![0; words] } else { options.levels[..words].into() };
    for &view in &formula.outputs {
        options.telling[places[view.index()].word] |= places[view.index()].mask;
        options.outputs.push((places[view.index()], view, values[view.index()][0]));
    }

    let mut builder = Builder { options, values, places, rows: Vec::new() };
    for index in (0..values.len()).filter(|&it| values[it].len() > 1) {
        builder.choice(&Vec::from_iter(builder.of(index).map(|it| it.0)), !is_lean[index], true);
    }
    for piece in &pieces {
        match piece {
            Piece::Distinct(vars) => builder.distinct(vars),
            Piece::Pair(statement, open) if !builder.pair(statement, open) => return Ok(None),
            Piece::Pair(..) => {}
            Piece::Sum(_, least, most) if least > most => return Ok(None),
            Piece::Sum(terms, least, most) if piece.is_choice() => {
                let members = Vec::from_iter(terms.iter().flat_map(|(index, amounts)| {
                    builder.of(*index).filter(|it| amounts[it.1] == 1).map(|it| it.0)
                }));
                budget.tick(members.len() * words)?;
                builder.choice(&members, *least == 1, *most == 1);
            }
            Piece::Sum(terms, least, most) => builder.total(terms, *least, *most),
        }
        if builder.rows.len() > MOST_ROWS {
            return Ok(None);
        }
    }
    Ok(finish(builder))
}

fn finish(Builder { mut options, mut rows, .. }: Builder) -> Option<Options> {
    let is_telling =
        |row: &Vec<u64>| row.iter().zip(&options.telling).all(|(own, telling)| own & !telling == 0);
    rows.sort_by_key(|row| !is_telling(row));
    options.row_words = rows.len().div_ceil(64);
    options.telling_rows = rows.partition_point(is_telling);
    options.covers = vec![0; options.meanings.len() * options.row_words];
    for (number, row) in rows.iter().enumerate() {
        for option in
            row.iter().enumerate().flat_map(|(word, &bits)| ones(bits).map(move |bit| 64 * word + bit))
        {
            options.covers[option * options.row_words + number / 64] |= 1 << (number % 64);
        }
    }
    options
        .levels
        .extend((0..options.row_words).map(|word| low_bits(rows.len().saturating_sub(64 * word).min(64))));
    options.rows = rows.concat();
    options.lost = vec![0; if options.totals.is_empty() { 0 } else { options.words }];
    options.summed = options.lost.clone();
    options.tally = (options.row_words >= TALLIED_WORDS).then(|| tally(&options)).flatten();
    options.propagate(&mut 0).map(|()| options)
}

/// `None` if a row has too many options for a byte.
fn tally(Options { words, row_words, covers, levels, .. }: &Options) -> Option<Tally> {
    let (counts, counted, scarce) = (vec![[0; 64]; *row_words], levels[..*words].into(), vec![0; *row_words]);
    let mut it = Tally { rows: Vec::new(), firsts: vec![0], counts, counted, scarce };
    for (option, covers) in covers.chunks_exact(*row_words).enumerate() {
        for (word, &bits) in
            covers.iter().enumerate().filter(|_| levels[option / 64] >> (option % 64) & 1 == 1)
        {
            for bit in ones(bits) {
                it.counts[word][bit] = it.counts[word][bit].checked_add(1)?;
                it.rows.push((64 * word + bit) as u16);
            }
        }
        it.firsts.push(it.rows.len() as u32);
    }
    Some(it)
}
