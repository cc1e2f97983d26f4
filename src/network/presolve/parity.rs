//! Gaussian elimination on parity constraints, whose consequences take clause learning exponentially long to find.

use std::collections::BTreeMap;

use bitvec::vec::BitVec;

use crate::base::{Budget, Result};
use crate::network::model::{Formula, Literal, Rule};

const MOST_WORK: usize = 1 << 26;

/// Adds what follows without the variables that nothing else reads, and any row of up to two literals.
pub(crate) fn eliminate(formula: &mut Formula, budget: &Budget) -> Result<()> {
    let mut stated = Vec::new();
    for statement in &formula.statements {
        if let (Rule::Odd(literals), Literal::TRUE) = (&statement.rule, statement.guard) {
            stated.push(Vec::from_iter(literals.iter().map(|&it| formula.canonical(it))));
        }
    }
    let size: usize = stated.iter().map(Vec::len).sum();
    if stated.len() < 2 || budget.params().presolve_rounds == 0 {
        return Ok(());
    }
    let mut is_read = vec![false; formula.domains.len()];
    for statement in formula.statements.iter().filter(|it| !matches!(it.rule, Rule::Odd(_))) {
        statement.each_index(|index| is_read[index] = true);
    }

    // A literal and its negation are one column. The last column is the constant, and each row adds up to 0.
    let atom = |it: Literal| if it.var().index() == 0 { Literal::TRUE } else { it.min(!it) };
    let key = |it: Literal| (atom(it) == Literal::TRUE, is_read[it.var().index()], atom(it));
    let mut columns =
        BTreeMap::from_iter(stated.iter().flatten().chain([&Literal::TRUE]).map(|&it| (key(it), 0)));
    columns.values_mut().zip(0..).for_each(|(column, number)| *column = number);
    let (keys, constant) = (Vec::from_iter(columns.keys()), columns.len() - 1);
    let work = stated.len().saturating_pow(2).saturating_mul(4 + constant / 64);
    if work > MOST_WORK {
        return Ok(());
    }
    budget.tick(work + 10 * formula.statements.len())?;

    let mut rows = Vec::<(usize, BitVec)>::new();
    for literals in &stated {
        let mut row: BitVec = BitVec::repeat(false, keys.len());
        let negations = literals.iter().filter(|&&it| it != atom(it)).map(|_| constant);
        for column in literals.iter().map(|&it| columns[&key(it)]).chain(negations).chain([constant]) {
            let bit = row[column];
            row.set(column, !bit);
        }
        for (pivot, other) in &rows {
            if row[*pivot] {
                row ^= other;
            }
        }
        let Some(pivot) = row.first_one() else { continue };
        if pivot == constant {
            formula.define(Rule::Clause(Vec::new()));
            return Ok(());
        }
        rows.iter_mut().filter(|it| it.1[pivot]).for_each(|it| it.1 ^= &row);
        rows.push((pivot, row));
    }

    let (is_hidden, length) = (|pivot: usize| !keys[pivot].1, |row: &BitVec| row[..constant].count_ones());
    let kept: usize = rows.iter().filter(|it| !is_hidden(it.0)).map(|it| length(&it.1)).sum();
    let projects = rows.iter().any(|it| is_hidden(it.0)) && kept <= size;
    for (_, row) in rows.iter().filter(|(pivot, row)| length(row) <= 2 || projects && !is_hidden(*pivot)) {
        let literals = row[..constant].iter_ones().map(|column| keys[column].2);
        formula.define(Rule::Odd(literals.chain((!row[constant]).then_some(Literal::TRUE)).collect()));
    }
    Ok(())
}
