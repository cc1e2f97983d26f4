//! States a formula as [`Options`], if all its domains are small and its rules are of the kinds that suit them.

use super::level::{Level, Shape, members};
use super::options::Options;
use super::totals::{Place, Term, Total};
use crate::base::set::{low_bits, ones};
use crate::base::{Budget, Result};
use crate::network::model::{Formula, Literal, Relation, Rule, Statement, Var};
use crate::network::search::satisfy::Search;

/// Each option has a set of all the options, and so has each row.
const MOST_OPTIONS: usize = 1 << 13;
const MOST_ROWS: usize = 1 << 13;
/// Up to so many options, a kernel would take longer to make than it saves by ruling some of them out.
const FEW_OPTIONS: usize = 512;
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
    search: Option<&'f Search>,
}

impl<'f> Compiler<'f> {
    /// `None` if it has too many.
    fn admit(&mut self, index: usize) -> Option<()> {
        if self.values[index].is_empty() {
            let stated = &self.formula.domains[index];
            let root = self.search.map(|it| (it.map.view(Var::at(index)), &it.kernel.domains));
            let (low, high) = root.map_or(stated.bounds(), |(view, domains)| domains.root_bounds(view));
            let is_left = |&value: &i64| {
                stated.contains(value)
                    && root.is_none_or(|(view, domains)| {
                        view.is_wide() || domains.root_bits(view) & view.bit(value) != 0
                    })
            };
            self.values[index]
                .reserve_exact(Some(high.abs_diff(low)).filter(|&it| it < 1 << 10)? as usize + 1);
            self.values[index].extend((low..=high).filter(is_left));
        }
        (1..=64).contains(&self.values[index].len()).then_some(())
    }

    /// Takes the values of the fixed ones among some different variables from the others, which then need fewer options.
    fn strike(&mut self, vars: &[Var]) -> Option<()> {
        vars.iter().try_for_each(|var| self.admit(var.index()))?;
        let only =
            |var: &Var| <[i64; 1]>::try_from(&self.values[var.index()][..]).ok().map(|it| var.value(it[0]));
        let taken = Vec::from_iter(vars.iter().filter_map(only));
        vars.iter().try_for_each(|var| {
            let own = &mut self.values[var.index()];
            if own.len() > 1 {
                own.retain(|&value| !taken.contains(&var.value(value)));
            }
            (!own.is_empty()).then_some(())
        })
    }

    fn piece(&mut self, statement: &'f Statement) -> Option<Piece<'f>> {
        if let (Rule::Distinct(vars), Literal::TRUE) = (&statement.rule, statement.guard) {
            return vars.iter().try_for_each(|var| self.admit(var.index())).map(|()| Piece::Distinct(vars));
        }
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
    words: usize,
    open: Vec<u64>,
    /// A set for each row.
    rows: Vec<u64>,
}

impl Builder<'_> {
    /// A variable's options, each with the position of its value. A lean one has only that of its greater value.
    fn of(&self, index: usize) -> impl Iterator<Item = (usize, usize)> + Clone + use<> {
        let Place { word, mask } = self.places[index];
        ones(mask)
            .map(move |bit| 64 * word + bit)
            .zip(self.values[index].len() - mask.count_ones() as usize..)
    }

    fn choice(
        &mut self,
        members: impl Iterator<Item = usize> + Clone,
        needs_one: bool,
        allows_only_one: bool,
    ) {
        let (start, words) = (self.rows.len(), self.words);
        self.rows.resize(start + words, 0);
        let set = &mut self.rows[start..];
        members.clone().for_each(|option| set[option / 64] |= 1 << (option % 64));
        for option in members.filter(|_| allows_only_one) {
            self.options.excluded[option * words..]
                .iter_mut()
                .zip(&*set)
                .for_each(|(all, more)| *all |= more);
        }
        if !needs_one {
            self.rows.truncate(start);
        }
    }

    fn forbid(&mut self, option: usize) {
        self.open[option / 64] &= !(1 << (option % 64));
    }

    /// `false` if two of the fixed ones are equal.
    fn distinct(&mut self, vars: &[Var]) -> bool {
        let (fixed, open): (Vec<Var>, Vec<Var>) =
            vars.iter().partition(|it| self.values[it.index()].len() == 1);
        let mut taken = Vec::from_iter(fixed.iter().map(|it| it.value(self.values[it.index()][0])));
        taken.sort_unstable();
        let mut all = Vec::with_capacity(open.iter().map(|it| self.values[it.index()].len()).sum());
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
            self.choice(alike.iter().map(|it| it.1), needs_all, true);
        }
        taken.windows(2).all(|pair| pair[0] < pair[1])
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
                        self.options.excluded[own * self.words + other / 64] |= 1 << (other % 64);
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

/// A search is at a fixpoint of its root, or beyond. Without one, the formula must be small and have only `distinct`, as
/// other rules would leave options that can never be taken. `None` also if there is plainly no solution.
pub(super) fn options(
    formula: &Formula,
    search: Option<&Search>,
    budget: &Budget,
) -> Result<Option<Options>> {
    let most = if search.is_some() { MOST_OPTIONS } else { FEW_OPTIONS };
    let is_plain = || {
        formula.statements.iter().all(|it| matches!((&it.rule, it.guard), (Rule::Distinct(_), Literal::TRUE)))
            && formula.domains.iter().map(|it| it.size().saturating_sub(1)).sum::<u128>() <= 2 * most as u128
    };
    if search.is_none() && !is_plain() {
        return Ok(None);
    }
    let mut compiler = Compiler { values: vec![Vec::new(); formula.domains.len()], formula, search };
    compiler.values[0] = vec![0];
    if formula.statements.len() > 16 * MOST_ROWS
        || formula.outputs.iter().try_for_each(|var| compiler.admit(var.index())).is_none()
    {
        return Ok(None);
    }
    for statement in formula.statements.iter().filter(|_| search.is_none()) {
        if let Rule::Distinct(vars) = &statement.rule
            && compiler.strike(vars).is_none()
        {
            return Ok(None);
        }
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
    let (count, words) = (options.meanings.len(), Shape::words_for(options.meanings.len()));
    if !(1..=most).contains(&count) {
        return Ok(None);
    }
    budget.reserve(32 * count * words).and_then(|()| budget.tick(4 * count * words))?;
    options.excluded = vec![0; count * words];
    let mut open = vec![0; words];
    places.iter().for_each(|place| open[place.word] |= place.mask);
    options.telling = if formula.has_auxiliaries { vec![0; words] } else { open.clone() };
    for &view in &formula.outputs {
        options.telling[places[view.index()].word] |= places[view.index()].mask;
        options.outputs.push((places[view.index()], view, values[view.index()][0]));
    }

    let mut builder = Builder { options, values, places, words, open, rows: Vec::new() };
    for index in (0..values.len()).filter(|&it| values[it].len() > 1) {
        builder.choice(builder.of(index).map(|it| it.0), !is_lean[index], true);
    }
    for piece in &pieces {
        match piece {
            Piece::Distinct(vars) if !builder.distinct(vars) => return Ok(None),
            Piece::Pair(statement, open) if !builder.pair(statement, open) => return Ok(None),
            Piece::Distinct(_) | Piece::Pair(..) => {}
            Piece::Sum(_, least, most) if least > most => return Ok(None),
            Piece::Sum(terms, least, most) if piece.is_choice() => {
                let members = Vec::from_iter(terms.iter().flat_map(|(index, amounts)| {
                    builder.of(*index).filter(|it| amounts[it.1] == 1).map(|it| it.0)
                }));
                budget.tick(members.len() * words)?;
                builder.choice(members.into_iter(), *least == 1, *most == 1);
            }
            Piece::Sum(terms, least, most) => builder.total(terms, *least, *most),
        }
        if builder.rows.len() > MOST_ROWS * words {
            return Ok(None);
        }
    }
    Ok(finish(builder))
}

fn finish(Builder { mut options, rows, words, open, .. }: Builder) -> Option<Options> {
    let is_telling =
        |row: &&[u64]| row.iter().zip(&options.telling).all(|(own, telling)| own & !telling == 0);
    let (telling, others): (Vec<_>, Vec<_>) = rows.chunks_exact(words).partition(is_telling);
    options.telling_rows = telling.len();
    let rows = [telling, others].concat();
    let shape =
        Shape::new(options.meanings.len(), rows.len(), rows.iter().map(|it| members(it)).max().unwrap_or(0));
    (options.shape, options.rows, options.levels) = (shape, rows.concat(), vec![0; shape.size()]);
    options.covers = vec![0; options.meanings.len() * shape.row_words];
    let root = Level::last(&mut options.levels, shape);
    root.open.copy_from_slice(&open);
    for (number, row) in rows.iter().enumerate() {
        root.uncovered[number / 64] |= 1 << (number % 64);
        for (word, &bits) in row.iter().enumerate() {
            for option in ones(bits).map(|bit| 64 * word + bit) {
                options.covers[option * shape.row_words + number / 64] |= 1 << (number % 64);
            }
        }
    }
    options.lost = vec![0; if options.totals.is_empty() { 0 } else { words }];
    options.summed = options.lost.clone();
    options.propagate(None, &mut 0).map(|()| options)
}
