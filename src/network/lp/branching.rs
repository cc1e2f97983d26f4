//! Chooses a fractional column to branch on, by pseudo-costs that strong branching starts off.

use super::basis::Basis;
use super::program::Program;
use super::simplex::{Effort, Status};
use super::tableau::Tableau;
use crate::base::{Budget, Result};
use crate::network::kernel::{Domains, Lit};

/// The prior of a column with four times the usual number of rows.
const HEAVY: f64 = 2.0;

/// What the objective has gained for each unit that a column was moved one way.
#[derive(Clone, Copy, Default)]
struct PseudoCost {
    total: f64,
    count: u32,
}

impl PseudoCost {
    fn mean(self) -> Option<f64> {
        (self.count > 0).then(|| self.total / f64::from(self.count))
    }
}

#[derive(Clone, Copy)]
struct Branch {
    column: usize,
    is_up: bool,
    distance: f64,
    /// Before the branch.
    objective: f64,
}

pub(super) struct Brancher {
    /// Down and up, for each column and for all together.
    costs: Vec<[PseudoCost; 2]>,
    overall: [PseudoCost; 2],
    /// Until a column has been tried, it is expected to gain so many times the usual. That goes by its number of rows.
    priors: Vec<f64>,
    /// The last decision, until its gain is known.
    pending: Option<Branch>,
    /// While the search walks to an optimum in whole numbers: the bounds that it has yet to set, the next one last.
    walk: Option<Vec<Lit>>,
    saved: Basis,
    /// The simplex method's steps that strong branching has taken.
    steps: u64,
}

impl Brancher {
    pub fn new(program: &Program) -> Self {
        let mut priors = vec![1.0; program.columns.len()];
        program.rows.iter().flat_map(|row| &row.terms).for_each(|term| priors[term.0 as usize] += 1.0);
        let mean = priors.iter().sum::<f64>() / priors.len() as f64;
        priors.iter_mut().for_each(|prior| *prior = (*prior / mean).sqrt());
        let (overall, pending, walk, saved, steps) = Default::default();
        Self { costs: vec![Default::default(); priors.len()], priors, overall, pending, walk, saved, steps }
    }

    pub fn is_following(&self) -> bool {
        self.walk.is_some()
    }

    pub fn forget(&mut self) {
        (self.pending, self.walk) = (None, None);
    }

    fn record(&mut self, branch: Branch, objective: f64) {
        let side = usize::from(branch.is_up);
        for cost in [&mut self.costs[branch.column][side], &mut self.overall[side]] {
            cost.total += (objective - branch.objective).max(0.0) / branch.distance.max(0.01);
            cost.count += 1;
        }
    }

    pub fn observe(&mut self, objective: f64) {
        self.pending.take().inspect(|&branch| self.record(branch, objective));
    }

    /// A failure counts as the gain that reaches the cutoff, up to ten times the usual one.
    pub fn observe_failure(&mut self, cutoff: f64) {
        if let Some(branch) = self.pending {
            let usual = self.overall[usize::from(branch.is_up)].mean().unwrap_or(0.1) * branch.distance;
            self.observe(cutoff.min(branch.objective + 10.0 * usual));
        }
    }

    /// Without a cutoff it dives, by rounding up the column of the first hint that is nearest to that. One with many rows,
    /// such as a site that may open, is settled before those that hang on it, and may be rounded down.
    pub fn choose(
        &mut self,
        tableau: &mut Tableau,
        domains: &Domains,
        (branches, cutoff): (bool, Option<f64>),
        budget: &Budget,
    ) -> Result<Option<Lit>> {
        if self.walk.is_some() {
            return Ok(self.follow(domains));
        }
        budget.tick(3 * tableau.links.len())?;
        let split = |column: usize| tableau.links[column].at_least(tableau.values[column].ceil() as i64);
        let is_open = |lit: Lit| !domains.is_true(lit) && !domains.is_false(lit);
        let fractions =
            (0..tableau.links.len()).filter_map(|column| Some((column, tableau.fraction(column)?)));
        let candidates = Vec::from_iter(fractions.filter(|it| is_open(split(it.0))));
        let params = budget.params();
        let rank = |&(column, fraction): &(usize, f64)| {
            let weight = self.priors[column].powi(params.lp_dive_weight.into());
            (!tableau.columns[column].priority.unwrap_or(u32::MAX), (fraction * weight).to_bits())
        };
        let Some(&nearest) = candidates.iter().max_by_key(|it| rank(it)) else {
            self.walk = Some(bounds_of_optimum(tableau));
            return Ok(self.follow(domains));
        };
        let ((column, fraction), is_up) = match cutoff {
            _ if !branches => return Ok(None),
            Some(cutoff) => self.best(candidates, tableau, cutoff, budget)?,
            None => (nearest, nearest.1 >= params.lp_round_up || self.priors[nearest.0] < HEAVY),
        };
        let (distance, objective) =
            (if is_up { 1.0 - fraction } else { fraction }, tableau.simplex.objective());
        self.pending = Some(Branch { column, is_up, distance, objective });
        let up = tableau.links[column].at_least(tableau.values[column].ceil() as i64);
        Ok(Some(if is_up { up } else { !up }))
    }

    fn follow(&mut self, domains: &Domains) -> Option<Lit> {
        let next = std::iter::from_fn(|| self.walk.as_mut()?.pop()).find(|&it| !domains.is_true(it))?;
        if domains.is_false(next) {
            self.walk = None;
        }
        self.walk.as_ref().map(|_| next)
    }

    /// The candidate whose two expected gains have the largest product, and whether to go up first.
    fn best(
        &mut self,
        candidates: Vec<(usize, f64)>,
        tableau: &mut Tableau,
        cutoff: f64,
        budget: &Budget,
    ) -> Result<((usize, f64), bool)> {
        let usual = self.overall.map(|it| it.mean().unwrap_or(1.0).max(1e-9));
        let score = |gains: [f64; 2]| gains[0].max(1e-3 * usual[0]) * gains[1].max(1e-3 * usual[1]);
        let expected = |(column, fraction): (usize, f64)| {
            let [down, up] = [0, 1]
                .map(|side| self.costs[column][side].mean().unwrap_or(usual[side] * self.priors[column]));
            (score([down * fraction, up * (1.0 - fraction)]), (column, fraction))
        };
        let (mut scored, params) = (Vec::from_iter(candidates.into_iter().map(expected)), budget.params());
        budget.tick(30 * scored.len())?;
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (merit, candidate) in scored.iter_mut().take(params.lp_tried_branches) {
            let is_reliable = self.costs[candidate.0].iter().all(|it| it.count >= params.lp_reliability);
            if !is_reliable && 2 * self.steps <= tableau.simplex.steps {
                let gains = self.try_both(*candidate, tableau, cutoff, budget)?;
                // The side that fails goes first, so that the search learns why.
                if let Some(side) = gains.iter().position(|gain| gain.is_infinite()) {
                    return Ok((*candidate, side == 1));
                }
                *merit = score(gains);
            }
        }
        let best = scored.iter().fold(scored[0], |best, &it| if it.0 > best.0 { it } else { best }).1;
        Ok((best, best.1 >= params.lp_round_up))
    }

    /// Strong branching: a few steps of the simplex method down and up. The gain of a side that fails is infinite.
    fn try_both(
        &mut self,
        (column, fraction): (usize, f64),
        tableau: &mut Tableau,
        cutoff: f64,
        budget: &Budget,
    ) -> Result<[f64; 2]> {
        let (simplex, (low, high), floor) =
            (&mut tableau.simplex, tableau.bounds[column], tableau.values[column].floor() as i64);
        let (objective, steps, mut gains) = (simplex.objective(), simplex.steps, [0.0; 2]);
        self.saved.clone_from(&simplex.basis);
        for (side, bounds, distance) in [(0, (low, floor), fraction), (1, (floor + 1, high), 1.0 - fraction)]
        {
            simplex.set_bounds(column, bounds);
            let status = simplex.solve(
                cutoff,
                Effort { steps: budget.params().lp_tried_steps, until: u64::MAX },
                budget,
            );
            let reached = simplex.objective();
            simplex.basis.clone_from(&self.saved);
            budget.tick(6 * self.saved.variables.len())?;
            self.record(Branch { column, is_up: side == 1, distance, objective }, reached.min(cutoff));
            gains[side] = if matches!(status?, Status::Infeasible | Status::CutOff) {
                f64::INFINITY
            } else {
                reached - objective
            };
        }
        self.steps += simplex.steps - steps + 4;
        Ok(gains)
    }
}

/// The bounds that fix each column to its value. The lower bounds come last, as they decide most.
fn bounds_of_optimum(tableau: &Tableau) -> Vec<Lit> {
    let (mut chosen, mut others) = (Vec::new(), Vec::new());
    for (column, &link) in tableau.links.iter().enumerate().filter(|it| it.1.var().is_some()) {
        let (value, (low, high)) = (tableau.values[column].round() as i64, tableau.bounds[column]);
        chosen.extend((value > low).then(|| link.at_least(value)));
        others.extend((value < high).then(|| !link.at_least(value + 1)));
    }
    [others, chosen].concat()
}
