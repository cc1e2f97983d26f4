//! Posts elements, tables, automata and runs: as clauses where a search gains by that, and otherwise as propagators.

use std::collections::BTreeMap;

use super::rules::Lowering;
use crate::base::Result;
use crate::network::kernel::{Lit, View};
use crate::network::model::{Automaton, Literal, Runs};
use crate::network::propagators::extensional::{CompactTable, Element, Regular, WordElement};
use crate::network::propagators::runs;

impl Lowering<'_> {
    pub fn element(&mut self, index: View, entries: &[View], result: View, guard: Lit) -> Result<()> {
        let choices = self.among(index, &Vec::from_iter(0..entries.len() as i64), guard)?;
        let choices = choices.into_iter().zip(entries.iter().copied());
        let choices = Vec::from_iter(choices.filter(|it| !self.kernel.domains.is_false(it.0)));
        if self.is_for_search && choices.iter().all(|it| self.kernel.domains.is_fixed(it.1)) {
            let values = choices.iter().map(|&(choice, entry)| (self.bounds(entry).0, choice)).collect();
            return self.encode_function(values, result, guard);
        }
        match WordElement::new(index, entries, result).filter(|_| guard == Lit::TRUE) {
            Some(element) => self.post(element, guard),
            None => self.post(Element { choices, result }, guard),
        }
    }

    pub fn table(&mut self, vars: &[View], rows: &[Vec<i64>], guard: Lit) -> Result<()> {
        self.budget.tick(10 * rows.len() * vars.len())?;
        let is_possible = |row: &&Vec<i64>| {
            row.iter().zip(vars).all(|(&value, &var)| self.kernel.domains.contains(var, value))
        };
        let (rows, mut columns) = (Vec::from_iter(rows.iter().filter(is_possible)), Vec::new());
        if self.is_for_search && guard == Lit::TRUE && self.encode_table(vars, &rows)? {
            return Ok(());
        }
        for (column, &var) in vars.iter().enumerate() {
            let mut with = BTreeMap::<i64, Vec<usize>>::new();
            rows.iter()
                .enumerate()
                .for_each(|(number, row)| with.entry(row[column]).or_default().push(number));
            self.budget.reserve(with.len().saturating_mul(rows.len() / 8))?;
            let lits = self.among(var, &Vec::from_iter(with.keys().copied()), guard)?;
            columns.push(lits.into_iter().zip(with.into_values()).collect());
        }
        let table = CompactTable::new(rows.len(), columns, &mut self.kernel.domains);
        self.post(table, guard)
    }

    pub fn regular(&mut self, vars: &[View], automaton: &Automaton, origin: i64, guard: Lit) -> Result<()> {
        if vars.is_empty() || automaton.letters() == 0 {
            let accepts = vars.is_empty() && automaton.starts().iter().any(|&state| automaton.accepts(state));
            return self.clause(guard, [Lit::of(accepts)]);
        }
        self.make_room(vars.len(), automaton.letters())?;
        let alphabet =
            Vec::from_iter(automaton.alphabet().iter().map(|&letter| origin.wrapping_add(letter as i64)));
        let letters =
            vars.iter().map(|&var| self.among(var, &alphabet, guard)).collect::<Result<Vec<_>>>()?;
        if self.is_for_search && guard == Lit::TRUE && self.encode_automaton(automaton, &letters)? {
            return Ok(());
        }
        self.budget.reserve((vars.len() + 1).saturating_mul(automaton.states() / 2 + 32))?;
        let regular = Regular::new(automaton.clone(), letters.concat(), &mut self.kernel.domains);
        self.post(regular, guard)
    }

    pub fn runs(&mut self, filled: &[Literal], runs: &Runs, guard: Lit) -> Result<()> {
        let filled = self.lits(filled);
        if runs.slack.is_none() {
            return self.clause(guard, []);
        } else if filled.len() > runs::MOST_CELLS {
            let cells = Vec::from_iter(filled.into_iter().map(|cell| self.as_bit(cell)));
            return self.regular(&cells, &runs.automaton(), 0, guard);
        }
        let in_word = |cell: Lit| {
            if cell.is_wide() || cell.var().index() == 0 { self.conjunction(cell, Lit::TRUE) } else { cell }
        };
        let cells = filled.into_iter().map(in_word).collect();
        self.kernel.post(runs::propagator(runs.clone(), cells, &self.kernel.domains), guard);
        Ok(())
    }
}
