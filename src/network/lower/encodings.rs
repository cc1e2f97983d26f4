//! Posts tables, lookups and automata as clauses.
//!
//! The rows of a table, or the edges of one step of an automaton, are the values of new variables, 63 to each.
//! Any set of them is then a few literals, and so most of the clauses are binary.

use std::collections::{BTreeMap, BTreeSet};

use super::rules::{Lowering, Sum};
use crate::base::Result;
use crate::network::kernel::{Lit, View, merge_alternatives};
use crate::network::model::{Automaton, Literal, Relation, Rule, Statement, Unrolled};
use crate::sweep::reach::Reachability;

/// With more values in a column, the bits of a compact table would be mostly 0.
const DENSE_VALUES: usize = 64;

impl Lowering<'_> {
    /// Literals for so many alternatives. The caller makes sure that exactly one is true.
    fn alternatives(&mut self, count: usize) -> Vec<Lit> {
        if count <= 64 {
            let var = self.kernel.integer(0, (count as i64 - 1).max(0));
            return (0..count).map(|bit| var.within(1 << bit)).collect();
        }
        // The value 0 says that it is none of this variable's.
        let words = (0..count).step_by(63).map(|first| (count - first).min(63));
        let words = Vec::from_iter(words.map(|size| (self.kernel.integer(0, size as i64), size)));
        words.into_iter().flat_map(|(var, size)| (1..=size).map(move |bit| var.within(1 << bit))).collect()
    }

    /// The literal is true exactly where one of the ways is.
    pub fn equate(&mut self, literal: Lit, mut ways: Vec<Lit>, guard: Lit) -> Result<()> {
        merge_alternatives(&mut ways);
        ways.iter().try_for_each(|&way| self.clause(guard, [!way, literal]))?;
        self.clause(guard, ways.into_iter().chain([!literal]))
    }

    /// The result has the value of the one choice that is true.
    pub fn encode_function(&mut self, mut choices: Vec<(i64, Lit)>, result: View, guard: Lit) -> Result<()> {
        choices.sort_unstable_by_key(|choice| choice.0);
        let groups = Vec::from_iter(choices.chunk_by(|a, b| a.0 == b.0));
        let values = Vec::from_iter(groups.iter().map(|group| group[0].0));
        let is_one_word = choices.iter().all(|it| !it.1.is_wide() && it.1.var() == choices[0].1.var());
        if !(result.is_wide() && is_one_word) || choices.is_empty() {
            let literals = self.among(result, &values, guard)?;
            let ways = groups.iter().map(|group| group.iter().map(|choice| choice.1).collect());
            return literals
                .into_iter()
                .zip(ways)
                .try_for_each(|(literal, ways)| self.equate(literal, ways, guard));
        }
        // Each bound of the result is one set of choices, so the result needs no literals for its values.
        self.clause(guard, [result.at_least(values[0])])?;
        self.clause(guard, [result.at_most(values[values.len() - 1])])?;
        let mut is_low = choices[0].1;
        for (group, pair) in groups.iter().zip(values.windows(2)) {
            is_low = group.iter().fold(is_low, |all, choice| all.or(choice.1));
            self.clause(guard, [is_low, result.at_least(pair[1])])?;
            self.clause(guard, [!is_low, result.at_most(pair[0])])?;
        }
        Ok(())
    }

    /// `false`, with nothing posted, if the table does not suit.
    pub fn encode_table(&mut self, vars: &[View], rows: &[&Vec<i64>]) -> Result<bool> {
        let rows = Vec::from_iter(BTreeSet::from_iter(rows.iter().copied()));
        let values = |column: usize| Vec::from_iter(BTreeSet::from_iter(rows.iter().map(|row| row[column])));
        let columns = Vec::from_iter((0..vars.len()).map(values));
        let is_dense = columns.iter().all(|values| values.len() <= DENSE_VALUES);
        if rows.is_empty()
            || vars.is_empty()
            || (rows.len() > self.budget.params().most_encoded_rows && is_dense && vars.len() > 2)
        {
            return Ok(false);
        }
        self.budget.reserve(100 * rows.len() * vars.len())?;
        let key = columns.iter().position(|values| values.len() == rows.len());
        let taken = |lowering: &mut Self, column: usize| {
            let literals = lowering.among(vars[column], &columns[column], Lit::TRUE)?;
            Ok(rows
                .iter()
                .map(|row| literals[columns[column].partition_point(|&it| it < row[column])])
                .collect())
        };
        if let (None, [_, _]) = (key, vars) {
            let [first, second]: [Result<Vec<Lit>>; 2] = [0, 1].map(|column| taken(self, column));
            let mut supports = BTreeMap::<(usize, Lit), Vec<Lit>>::new();
            for (a, b) in first?.into_iter().zip(second?) {
                supports.entry((0, a)).or_insert_with(|| vec![!a]).push(b);
                supports.entry((1, b)).or_insert_with(|| vec![!b]).push(a);
            }
            return supports
                .into_values()
                .try_for_each(|clause| self.clause(Lit::TRUE, clause))
                .map(|()| true);
        }
        let is_chosen = match key {
            Some(key) => taken(self, key)?,
            None => self.alternatives(rows.len()),
        };
        self.clause(Lit::TRUE, is_chosen.iter().copied())?;
        for (column, &var) in vars.iter().enumerate().filter(|it| Some(it.0) != key) {
            let choices = rows.iter().map(|row| row[column]).zip(is_chosen.iter().copied()).collect();
            self.encode_function(choices, var, Lit::TRUE)?;
        }
        Ok(true)
    }

    /// Where an equation makes an index of two digits, as `10 * row + column` does, each value that goes rules out others.
    pub fn encode_indexes(&mut self, statements: &[Statement]) -> Result<()> {
        let index = |it: &Statement| {
            if let Rule::Element { index, .. } = it.rule { Some(self.map.view(index).index()) } else { None }
        };
        let indexes = statements.iter().filter_map(index).collect();
        statements.iter().try_for_each(|it| match &it.rule {
            Rule::Linear(sum, Relation::Equal) if it.guard == Literal::TRUE && sum.terms.len() <= 4 => {
                let sum = self.sum(sum);
                self.encode_digits(sum, &indexes)
            }
            _ => Ok(()),
        })
    }

    fn encode_digits(&mut self, sum: Sum, indexes: &BTreeSet<usize>) -> Result<()> {
        let Sum { terms, weights, constant } = self.simplified(sum)?;
        let (&[a, b, c], []) = (&terms[..], &weights[..]) else { return Ok(()) };
        let spread = |term: (i64, View)| u128::from(self.kernel.domains.spread(term.1));
        let is_index = |&[whole, high, low]: &[(i64, View); 3]| {
            (whole.0.unsigned_abs(), low.0.unsigned_abs()) == (1, 1)
                && (2..high.0.unsigned_abs().into()).contains(&spread(low))
                && (spread(high) + 1) * (spread(low) + 1) <= self.budget.params().most_digit_pairs.into()
                && indexes.contains(&whole.1.index())
        };
        let orders = [[a, b, c], [a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]];
        let Some([whole, high, low]) = orders.into_iter().find(is_index) else { return Ok(()) };
        let domains = &self.kernel.domains;
        let values =
            |var: View| (domains.min(var)..=domains.max(var)).filter(move |&it| domains.contains(var, it));
        let row = |(x, y): (i64, i64)| {
            let rest = constant
                .checked_add(i128::from(high.0) * i128::from(x) + i128::from(low.0) * i128::from(y))?;
            let value = i64::try_from(rest.checked_mul((-whole.0).into())?).ok()?;
            self.kernel.domains.contains(whole.1, value).then(|| vec![value, x, y])
        };
        let pairs = values(high.1).flat_map(|x| values(low.1).map(move |y| (x, y)));
        let rows = Vec::from_iter(pairs.filter_map(row));
        self.encode_table(&[whole.1, high.1, low.1], &Vec::from_iter(&rows)).map(drop)
    }

    /// `letters` has the literals of each position. `false`, with nothing posted, if the automaton does not suit.
    pub fn encode_automaton(&mut self, automaton: &Automaton, letters: &[Vec<Lit>]) -> Result<bool> {
        let (budget, positions, most_edges) =
            (self.budget, letters.len(), self.budget.params().most_encoded_edges);
        if !automaton.is_deterministic() || positions.saturating_mul(automaton.states()) > 100 * most_edges {
            return Ok(false);
        }
        let allowed = Vec::from_iter(letters.iter().flatten().map(|&it| !self.kernel.domains.is_false(it)));
        let layers = Reachability::new(&mut Unrolled { automaton, positions, allowed: &allowed })
            .prune(None, budget)?;
        let edges = |position: usize| {
            let (allowed, next) = (&allowed[position * automaton.letters()..], &layers[position + 1]);
            let leaving = layers[position]
                .iter()
                .flat_map(|from| automaton.leaving(from).iter().map(move |&it| (from, it)));
            leaving.filter(move |(_, edge)| allowed[edge.letter] && next.contains(edge.to))
        };
        if layers[0].is_empty() || (0..positions).flat_map(edges).nth(most_edges).is_some() {
            return Ok(false);
        }
        let mut arrivals = BTreeMap::from_iter(layers[0].iter().map(|start| (start, vec![Lit::TRUE])));
        for (position, letters) in letters.iter().enumerate() {
            let (mut reading, mut departures) =
                (vec![Vec::new(); letters.len()], BTreeMap::<_, Vec<_>>::new());
            let earlier = std::mem::take(&mut arrivals);
            for ((from, edge), is_taken) in edges(position).zip(self.alternatives(edges(position).count())) {
                reading[edge.letter].push(is_taken);
                departures.entry(from).or_default().push(is_taken);
                arrivals.entry(edge.to).or_default().push(is_taken);
            }
            letters
                .iter()
                .zip(reading)
                .try_for_each(|(&letter, ways)| self.equate(letter, ways, Lit::TRUE))?;
            for (mut before, mut after) in earlier.into_values().zip(departures.into_values()) {
                merge_alternatives(&mut before);
                merge_alternatives(&mut after);
                match (&before[..], &after[..]) {
                    (&[only], _) => self.equate(only, after, Lit::TRUE)?,
                    (_, &[only]) => self.equate(only, before, Lit::TRUE)?,
                    _ => {
                        let is_there = self.kernel.boolean();
                        [before, after]
                            .into_iter()
                            .try_for_each(|ways| self.equate(is_there, ways, Lit::TRUE))?;
                    }
                }
            }
        }
        Ok(true)
    }
}
