//! Setting a puzzle: which clues to show, so that it has one solution and the grade asked for.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::generator::Generator;
use crate::answer::Phrasebook;
use crate::answer::conflict::{Feasibility, minimise_fully};
use crate::answer::walkthrough::Grade;
use crate::base::error::{Error, Kind, Result};
use crate::base::text::shortened;
use crate::base::{Budget, Random};
use crate::network::Network;
use crate::network::generate::{Clue, Puzzle};
use crate::network::search::UNLIMITED;

/// So many solutions are tried, unless the user has set a limit on time or work.
const MOST_DRAWS: usize = 200;
/// Only after so many may a puzzle have the solution of an earlier one, with other clues.
const FRESH_DRAWS: usize = 100;
/// So many changes are tried on a solution that all of its clues do not tell from some other.
const MOST_CHANGES: usize = 300;

/// So many choices of values to reveal are compared, unless they take more work than this.
const CHOICES: usize = 16;
const WORK_FOR_CHOICES: u64 = 100_000_000;

impl Generator {
    /// The grade from `--grade`.
    pub fn grade(&self) -> Option<Grade> {
        self.has_read_grade.set(true);
        self.grade
    }

    /// The grade that `engine explain` gives a network.
    ///
    /// # Errors
    /// The first misuse of a method, and a limit.
    pub fn grade_of(&self, network: &Network) -> Result<Grade> {
        network.check()?;
        Ok(network.grade(Grade::Hard, &self.words, &self.budget)?.unwrap_or(Grade::Hard))
    }

    /// The error for a generator that gives up on the grade asked for. It counts as a limit.
    pub fn unreached(&self) -> Error {
        let wanted =
            self.grade.map_or_else(|| "with only one solution".into(), |it| format!("of the grade `{it}`"));
        let further = if self.used.is_empty() { "" } else { "further " };
        Error::of_kind(Kind::Time, format_args!("no {further}puzzle {wanted} was found"))
    }

    fn check_solution(&self, network: &Network, solution: &[i64]) -> Result<()> {
        network.check()?;
        match network.allows(solution, &self.budget)? {
            true => Ok(()),
            false => Err(Error::new("the solution to be kept breaks the puzzle's constraints")),
        }
    }

    /// Which of a network's clues to show, if some choice of them has the grade asked for.
    fn choose_clues(&mut self, network: &Network, solution: &[i64]) -> Result<Option<Vec<bool>>> {
        self.check_solution(network, solution)?;
        let (clues, kept, wanted, network) =
            (network.clues(), self.kept(network)?, self.grade(), &*network.without_cost());
        let mut groups = Vec::from_iter(clues.iter().map(|&it| vec![it]));
        for &[first, second] in
            network.twins.iter().filter(|[first, second]| first != second && *first.max(second) < clues.len())
        {
            let twin = std::mem::take(&mut groups[second]);
            groups[first].extend(twin);
        }
        groups.retain(|group| !group.is_empty() && group.iter().all(|it| kept.binary_search(it).is_err()));
        self.random.shuffle(&mut groups);
        groups.sort_by_key(|group| Reverse(network.constraints[group[0]].clue));
        let puzzle = Puzzle {
            network,
            solution,
            clues: groups.iter().cloned().map(Clue::Constraints).collect(),
            budget: &self.budget,
        };
        let Some(shown) = thin(&puzzle, true, wanted.map(|it| (it, &self.words)), &mut self.random)? else {
            return Ok(None);
        };
        let hidden = BTreeSet::from_iter(
            groups.iter().enumerate().filter(|it| !shown.contains(&it.0)).flat_map(|it| it.1),
        );
        Ok(Some(clues.iter().map(|clue| !hidden.contains(clue)).collect()))
    }

    /// A few of the `offered` variables, in order, whose values make `solution` the only one and give the puzzle
    /// the [`grade`](Self::grade) asked for. `None` if no such choice was found.
    ///
    /// Unlike [`puzzle`](Self::puzzle), this suits networks that are too hard to search: a variable stays if a few
    /// seconds do not show that it can be spared. In return, propagation must solve the network once all the
    /// offered values are known.
    ///
    /// # Errors
    /// The first misuse of a method, values that are no solution, and a limit.
    pub fn reveal(
        &mut self,
        network: &Network,
        solution: &[i64],
        offered: &[usize],
    ) -> Result<Option<Vec<usize>>> {
        self.check_solution(network, solution)?;
        if let Some(stray) = offered.iter().find(|&&it| it >= solution.len()) {
            return Err(Error::new(format_args!("there is no variable {stray}")));
        }
        let (wanted, network, budget) = (self.grade(), &*network.without_cost(), &self.budget);
        let puzzle =
            Puzzle { network, solution, clues: offered.iter().copied().map(Clue::Value).collect(), budget };
        let (start, mut best) = (budget.work(), None::<Vec<usize>>);
        for _ in 0..CHOICES {
            best = best
                .into_iter()
                .chain(thin(&puzzle, false, wanted.map(|it| (it, &self.words)), &mut self.random)?)
                .min_by_key(Vec::len);
            // A grade is worth a longer wait than a shorter list.
            let patience = if best.is_some() { WORK_FOR_CHOICES } else { 20 * WORK_FOR_CHOICES };
            if best.as_ref().is_some_and(|best| best.len() <= 1) || budget.work() - start > patience {
                break;
            }
        }
        let mut shown = best.map(|best| Vec::from_iter(best.into_iter().map(|clue| offered[clue])));
        shown.iter_mut().for_each(|shown| shown.sort_unstable());
        Ok(shown)
    }

    /// The clues that `--keep` names, each by itself or by its array.
    fn kept(&self, network: &Network) -> Result<Vec<usize>> {
        self.has_read_keep.set(true);
        let (clues, name) = (network.clues(), |clue: &usize| &*network.constraints[*clue].name);
        let is_named = |clue: &usize, wish: &str| {
            name(clue).strip_prefix(wish).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
        };
        if let Some(stray) = self.keep.iter().find(|wish| !clues.iter().any(|it| is_named(it, wish))) {
            let error = Error::new(format_args!("--keep names no clue: `{}`", shortened(stray)));
            return Err(error.suggest(stray, clues.iter().filter_map(|it| name(it).split('[').next())));
        }
        Ok(clues.iter().copied().filter(|it| self.keep.iter().any(|wish| is_named(it, wish))).collect())
    }

    /// Draws a solution of `rules`, and has `reveal` make a network with the same variables and all of that
    /// solution's [clues](Network::as_clue). Returns the solution and, for each clue in order, whether to show it. Those
    /// shown make it the only one, and none is spare unless `--keep` names it or the [`grade`](Self::grade) needs it.
    ///
    /// # Errors
    /// Those of `reveal`, rules without a solution, a grade that they cannot have, and a limit.
    pub fn puzzle(
        &mut self,
        rules: &Network,
        mut reveal: impl FnMut(&[i64], &Budget) -> Result<Network>,
    ) -> Result<(Vec<i64>, Vec<bool>)> {
        rules.check()?;
        let (most, mut has_been_unique) =
            (if self.budget.limits_effort() { usize::MAX } else { MOST_DRAWS }, false);
        let mut attempt = |generator: &mut Self, may_repeat: bool| {
            let Some((solution, network)) = generator.unique(rules, &mut reveal)? else { return Ok(None) };
            has_been_unique = true;
            if !may_repeat && generator.used.contains_key(&solution) {
                return Ok(None);
            }
            let Some(shown) = generator.choose_clues(&network, &solution)? else { return Ok(None) };
            let earlier = generator.used.entry(solution.clone()).or_default();
            let is_new = !earlier.contains(&shown);
            earlier.extend(is_new.then(|| shown.clone()));
            Ok(is_new.then_some((solution, shown)))
        };
        let mut draws = 0;
        let stop: Error = loop {
            match attempt(self, draws >= FRESH_DRAWS) {
                Ok(Some(found)) => return Ok(found),
                Ok(None) if draws + 1 < most => draws += 1,
                Ok(None) => break self.unreached().suffixed(format_args!("{most} solutions were tried")),
                Err(limit) if Error::kind(&limit) == Kind::Time => {
                    break self.unreached().suffixed(limit.message());
                }
                Err(error) => return Err(error),
            }
        };
        Err(stop.help(match has_been_unique || draws == 0 {
            true => "give it longer with --time-limit, or try another size; some rules have no puzzle of some grade",
            false => {
                "even with every clue shown, each try had a second solution; declare a further kind of clue"
            }
        }))
    }

    /// A solution that is the only one with all its clues shown. Where others agree with those, some of the
    /// variables in which they differ are drawn again.
    fn unique(
        &mut self,
        rules: &Network,
        reveal: &mut impl FnMut(&[i64], &Budget) -> Result<Network>,
    ) -> Result<Option<(Vec<i64>, Network)>> {
        let (mut best, mut least) = (None::<(Vec<i64>, Vec<usize>)>, usize::MAX);
        for _ in 0..MOST_CHANGES {
            let near = best.as_mut().map(|(solution, open)| {
                self.random.shuffle(open);
                (&solution[..], &open[..open.len().min(2)])
            });
            let solution = rules.draw(near, &mut self.random, &self.budget)?;
            let solution = solution
                .ok_or_else(|| Error::new("the rules have no solution").help("`engine why` tells why"))?;
            let network = reveal(&solution, &self.budget)?;
            network.check()?;
            let freedom =
                Vec::from_iter(network.candidates(&self.budget)?.0.iter().map(|values| values.len()));
            let open = Vec::from_iter((0..freedom.len()).filter(|&it| freedom[it] > 1));
            if open.is_empty() {
                return Ok(Some((solution, network)));
            } else if freedom.iter().sum::<usize>() <= least {
                (least, best) = (freedom.iter().sum(), Some((solution, open)));
            }
        }
        Ok(None)
    }
}

/// Hides all the clues that it can, the earlier first, and then shows spare ones again until the puzzle is no harder than
/// wanted. `None` if all are too few, or if this choice misses the grade. Unless `is_exact`, searches have a limit.
fn thin(
    puzzle: &Puzzle,
    is_exact: bool,
    wanted: Option<(Grade, &Phrasebook)>,
    random: &mut Random,
) -> Result<Option<Vec<usize>>> {
    let all = Vec::from_iter(0..puzzle.clues.len());
    let needed = match is_exact {
        true => puzzle.thin_by_search(&all, UNLIMITED)?,
        false => match puzzle.thin_by_propagation(random)? {
            Some(mut shown) if wanted.is_none_or(|it| it.0 != Grade::Easy) => {
                random.shuffle(&mut shown);
                puzzle.thin_by_search(&shown, puzzle.budget.params().reveal_work)?
            }
            easy => easy,
        },
    };
    let (Some(needed), Some((wanted, words))) = (&needed, wanted) else { return Ok(needed) };
    let grade =
        |added: &[usize]| puzzle.showing(&[needed, added].concat()).grade(wanted, words, puzzle.budget);
    let spare = Vec::from_iter(all.into_iter().filter(|it| needed.binary_search(it).is_err()));
    if let Some(reached) = grade(&[])? {
        return Ok((reached == wanted).then(|| needed.clone()));
    } else if grade(&spare)?.is_none() {
        return Ok(None);
    }
    let chosen = |kept: &[bool]| Vec::from_iter(spare.iter().copied().filter(|&it| kept[it]));
    let added = minimise_fully(puzzle.clues.len(), &spare, |kept, _| {
        Ok(Feasibility::of(grade(&chosen(kept))?.is_none()))
    })?;
    Ok((grade(&added)? == Some(wanted)).then(|| [needed, &added[..]].concat()))
}
