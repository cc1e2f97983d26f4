//! Routes by ruin and recreate under annealing: strings of nearby places are taken out, and put back where they cost least
//! (Christiaens and Vanden Berghe, 2020). It knows the arcs' costs, the size of the fleet, and the loads and times.

use foldhash::HashMap;

use super::{Heuristic, holds};
use crate::base::{Budget, Random, Result};
use crate::network::kernel::{Domains, Lit};
use crate::network::lp::{Dimension, Implications};
use crate::network::model::{Formula, Literal, Relation, Rule, Sum, Var};
use crate::network::search::objective::Objective;
use crate::network::search::satisfy::Search;

/// The mean number of places that one ruin takes out, and the most in one string.
const RUINED: usize = 10;
/// An insertion overlooks one place in so many.
const BLINK: usize = 100;
/// The first and the last temperature, as parts of an arc's mean cost.
const TEMPERATURES: [f64; 2] = [1.5, 0.03];
/// The steps of the first cooling for each place. Each later one takes twice as many.
const FIRST_STEPS: u64 = 30;
/// A value that no window has, and from which steps cannot overflow.
const FAR: i64 = 1 << 50;

/// What a dimension allows along one arc.
#[derive(Clone, Copy)]
struct Leg {
    step: i64,
    /// The least value at its end, and the greatest at its start.
    floor: i64,
    ceiling: i64,
}

#[derive(Clone, Default)]
struct Route {
    /// With the depot at both ends.
    stops: Vec<usize>,
    /// For each stop and dimension, its least and its greatest value.
    slack: Vec<(i64, i64)>,
    cost: f64,
}

#[derive(Clone, Default)]
struct Plan {
    routes: Vec<Route>,
    unserved: Vec<usize>,
}

pub(super) struct Routing {
    places: usize,
    depot: usize,
    arcs: Vec<Lit>,
    /// Infinite for an arc that is ruled out.
    costs: Vec<f64>,
    dimensions: usize,
    /// For each arc and dimension.
    legs: Vec<Leg>,
    fleet: usize,
    /// For each place, the others from the nearest on.
    neighbours: Vec<Vec<usize>>,
    /// What a place costs that must be served and is not.
    penalty: f64,
    current: Plan,
    best: Plan,
    /// The cost of the last plan that was proposed or adopted.
    known: f64,
    /// The steps made in this cooling, and its length.
    cooling: (u64, u64),
}

/// The weight of each of these literals in a sum.
fn weights(sum: &Sum, numbers: &HashMap<Literal, usize>, formula: &Formula) -> Vec<(Option<usize>, i64)> {
    let is_boolean = |it: &&(i64, Var)| formula.bounds(it.1) == (0, 1);
    let all = sum
        .weights
        .iter()
        .copied()
        .chain(sum.terms.iter().filter(is_boolean).map(|it| (it.0, it.1.at_least(1))));
    let number = |(weight, literal): (i64, Literal)| match numbers.get(&formula.canonical(!literal)) {
        Some(&number) => (Some(number), weight.saturating_neg()),
        None => (numbers.get(&formula.canonical(literal)).copied(), weight),
    };
    all.map(number).collect()
}

/// The most routes that the sums over all the depot's exits, or over its entries, allow.
fn fleet(sides: [Vec<Literal>; 2], formula: &Formula) -> usize {
    let mut most = usize::MAX;
    for arcs in sides {
        let open = arcs.iter().map(|&it| formula.canonical(it)).filter(|it| it.var().index() > 0);
        let numbers = HashMap::from_iter(open.zip(0..));
        for statement in formula.statements.iter().filter(|it| it.guard == Literal::TRUE) {
            let Rule::Linear(sum, relation @ (Relation::AtMost | Relation::Less | Relation::Equal)) =
                &statement.rule
            else {
                continue;
            };
            let is_arc = |it: &&(i64, Literal)| it.0 == 1 && numbers.contains_key(&formula.canonical(it.1));
            if sum.weights.len() >= numbers.len().max(1)
                && sum.weights.iter().filter(is_arc).count() == numbers.len()
            {
                let room = -sum.bounds(|var| formula.bounds(var)).0 - i128::from(*relation == Relation::Less);
                let fixed = arcs.iter().filter(|&&it| formula.canonical(it) == Literal::TRUE).count();
                most = most.min(usize::try_from(room).unwrap_or(0).saturating_add(fixed));
            }
        }
    }
    most
}

fn legs(dimensions: &[Dimension], places: usize, depot: usize) -> Vec<Leg> {
    let leg = |it: &Dimension, from: usize, to: usize| {
        let window = |place: usize| it.windows[place].unwrap_or((-FAR, FAR));
        Leg {
            step: it.steps[from * places + to].unwrap_or(-2 * FAR),
            floor: if from == depot && it.windows[to].is_some() { it.ends[to].0 } else { window(to).0 },
            ceiling: if to == depot && it.windows[from].is_some() { it.ends[from].1 } else { window(from).1 },
        }
    };
    (0..places * places)
        .flat_map(|arc| dimensions.iter().map(move |it| leg(it, arc / places, arc % places)))
        .collect()
}

impl Routing {
    pub fn new(
        (goes, depot): (&[Literal], usize),
        search: &mut Search,
        formula: &Formula,
        objective: Option<Objective<Var>>,
        budget: &Budget,
    ) -> Result<Self> {
        let (places, arcs, domains) = (
            goes.len().isqrt(),
            search.lits(goes.iter().copied()),
            search.map.domains(&search.kernel.domains),
        );
        budget.reserve(200 * goes.len())?;
        budget.tick(200 * goes.len() + 20 * formula.statements.len())?;
        let numbers = HashMap::from_iter(
            goes.iter().map(|&it| formula.canonical(it)).zip(0..).filter(|it| it.0.var().index() > 0),
        );
        let mut costs = vec![0.0; goes.len()];
        for (number, weight) in
            weights(&objective.and_then(|it| it.summands(formula)).unwrap_or_default(), &numbers, formula)
        {
            number.inspect(|&number| costs[number] += weight as f64);
        }
        let rows = Vec::from_iter(goes.chunks(places).map(Vec::from));
        let dimensions =
            Implications::new(formula, &domains, budget)?.dimensions(&rows, Some(depot), budget)?;
        // Where the arcs cost the same, their steps tell which places are near.
        let distance = |arc: usize| {
            let steps = dimensions.iter().filter_map(|it| it.steps[arc]).sum::<i64>();
            costs[arc] + 1e-6 * steps as f64
        };
        let nearest = |place: usize| {
            let mut others = Vec::from_iter((0..places).filter(|&it| it != depot));
            let apart = |other: usize| {
                if other == place {
                    f64::MIN
                } else {
                    distance(place * places + other).max(distance(other * places + place))
                }
            };
            others.sort_by(|&a, &b| apart(a).total_cmp(&apart(b)));
            others
        };
        let (neighbours, penalty) = (
            (0..places).map(nearest).collect(),
            10.0 * costs.iter().fold(1.0, |most: f64, it| most.max(it.abs())),
        );
        costs
            .iter_mut()
            .zip(&arcs)
            .filter(|it| search.kernel.domains.is_false(*it.1))
            .for_each(|it| *it.0 = f64::INFINITY);
        let fleet = fleet([rows[depot].clone(), rows.iter().map(|row| row[depot]).collect()], formula);
        let current = Plan { routes: Vec::new(), unserved: (0..places).filter(|&it| it != depot).collect() };
        Ok(Self {
            places,
            depot,
            arcs,
            costs,
            dimensions: dimensions.len(),
            legs: legs(&dimensions, places, depot),
            fleet,
            neighbours,
            penalty,
            best: current.clone(),
            current,
            known: f64::INFINITY,
            cooling: (0, FIRST_STEPS * places as u64),
        })
    }

    fn cost(&self, from: usize, to: usize) -> f64 {
        self.costs[from * self.places + to]
    }

    fn legs(&self, from: usize, to: usize) -> &[Leg] {
        &self.legs[(from * self.places + to) * self.dimensions..][..self.dimensions]
    }

    fn value(&self, plan: &Plan) -> f64 {
        let unserved = plan.unserved.iter().map(|&it| self.cost(it, it).min(self.penalty));
        plan.routes.iter().map(|it| it.cost).chain(unserved).sum()
    }

    /// Works out a route's cost and slack, and tells whether it can be driven.
    fn settle(&self, Route { stops, slack, cost }: &mut Route) -> bool {
        let width = self.dimensions;
        slack.clear();
        slack.resize(stops.len() * width, (-FAR, FAR));
        for (at, pair) in stops.windows(2).enumerate() {
            for (dimension, leg) in self.legs(pair[0], pair[1]).iter().enumerate() {
                slack[(at + 1) * width + dimension].0 =
                    (slack[at * width + dimension].0 + leg.step).max(leg.floor);
            }
        }
        for (at, pair) in stops.windows(2).enumerate().rev() {
            for (dimension, leg) in self.legs(pair[0], pair[1]).iter().enumerate() {
                slack[at * width + dimension].1 =
                    (slack[(at + 1) * width + dimension].1 - leg.step).min(leg.ceiling);
            }
        }
        *cost = stops.windows(2).map(|pair| self.cost(pair[0], pair[1])).sum();
        cost.is_finite() && slack.iter().all(|it| it.0 <= it.1)
    }

    /// Whether a place may come after the stop with this index.
    fn fits(&self, Route { stops, slack, .. }: &Route, at: usize, place: usize) -> bool {
        let legs = self.legs(stops[at], place).iter().zip(self.legs(place, stops[at + 1]));
        legs.enumerate().all(|(dimension, (there, on))| {
            let (before, after) =
                (slack[at * self.dimensions + dimension].0, slack[(at + 1) * self.dimensions + dimension].1);
            let least = (before + there.step).max(there.floor);
            before <= there.ceiling && least <= on.ceiling && (least + on.step).max(on.floor) <= after
        })
    }

    fn ruin(&self, plan: &mut Plan, random: &mut Random) {
        let mut homes = vec![usize::MAX; self.places];
        plan.routes
            .iter()
            .enumerate()
            .for_each(|(at, it)| it.stops.iter().for_each(|&stop| homes[stop] = at));
        let longest = ((self.places - plan.unserved.len()) / plan.routes.len().max(1)).clamp(1, RUINED);
        let (mut strings, mut is_ruined) =
            (1 + random.below(4 * RUINED / (1 + longest) - 1), vec![false; plan.routes.len()]);
        for &place in &self.neighbours[random.below(self.places)] {
            let Some(route) =
                plan.routes.get_mut(homes[place]).filter(|_| strings > 0 && !is_ruined[homes[place]])
            else {
                continue;
            };
            (strings, is_ruined[homes[place]]) = (strings - 1, true);
            let (served, own) =
                (route.stops.len() - 2, route.stops.iter().position(|&it| it == place).unwrap_or(1));
            let taken = 1 + random.below(served.min(longest));
            // Half of the strings have a stretch inside them that stays.
            let kept = if taken > 1 && random.chance(50) { random.below(served - taken + 1) } else { 0 };
            let first = random.range(
                (own + 1).saturating_sub(taken + kept).max(1) as i64
                    ..=own.min(served + 1 - taken - kept) as i64,
            ) as usize;
            let split = if kept > 0 { 1 + random.below(taken - 1) } else { taken };
            plan.unserved.extend(route.stops.drain(first + split + kept..first + taken + kept));
            plan.unserved.extend(route.stops.drain(first..first + split));
            if !self.settle(route) {
                plan.unserved.extend(route.stops.drain(1..route.stops.len() - 1));
            }
        }
        plan.routes.retain(|it| it.stops.len() > 2);
    }

    /// Returns the number of places that it has tried.
    fn recreate(&self, plan: &mut Plan, random: &mut Random) -> usize {
        let (mut waiting, mut tried) = (std::mem::take(&mut plan.unserved), 0);
        random.shuffle(&mut waiting);
        let (order, dimension) = (random.below(11), random.below(self.dimensions.max(1)));
        let key = |&place: &usize| match (order, self.legs(self.depot, place).get(dimension)) {
            (4 | 5, Some(leg)) => -leg.floor,
            (6 | 7, Some(_)) => self.legs(place, self.depot)[dimension].ceiling,
            (8 | 9, _) => -self.cost(self.depot, place) as i64,
            (10, _) => self.cost(self.depot, place) as i64,
            _ => 0,
        };
        waiting.sort_by_key(key);
        let mut empty = Route { stops: vec![self.depot; 2], ..Route::default() };
        self.settle(&mut empty);
        // Places that only pay together are never inserted one by one.
        let (is_eager, mut blink) = (random.chance(20), random.below(2 * BLINK));
        for place in waiting {
            let mut best = (if is_eager { f64::INFINITY } else { self.cost(place, place) }, None);
            for (number, route) in
                plan.routes.iter().chain((plan.routes.len() < self.fleet).then_some(&empty)).enumerate()
            {
                tried += route.stops.len();
                for (at, pair) in route.stops.windows(2).enumerate() {
                    let saved = if pair[0] == pair[1] { 0.0 } else { self.cost(pair[0], pair[1]) };
                    let added = self.cost(pair[0], place) + self.cost(place, pair[1]) - saved;
                    if added < best.0 && self.fits(route, at, place) {
                        best = if blink == 0 { best } else { (added, Some((number, at))) };
                        blink = blink.checked_sub(1).unwrap_or_else(|| random.below(2 * BLINK));
                    }
                }
            }
            let Some((number, at)) = best.1 else {
                plan.unserved.push(place);
                continue;
            };
            plan.routes.extend((number == plan.routes.len()).then(|| empty.clone()));
            plan.routes[number].stops.insert(at + 1, place);
            self.settle(&mut plan.routes[number]);
        }
        tried
    }

    fn step(&mut self, random: &mut Random) -> usize {
        let mut plan = self.current.clone();
        self.ruin(&mut plan, random);
        let tried = self.recreate(&mut plan, random);
        let mean = self.best.routes.iter().map(|it| it.cost.abs()).sum::<f64>() / self.places as f64;
        let [hot, cold] = TEMPERATURES;
        // The logarithm is rounded, so that every machine takes the same steps.
        let luck = -(1.0 + random.below(1 << 20) as f64).ln() + 20.0 * std::f64::consts::LN_2;
        let heat = hot * (cold / hot).powf(self.cooling.0 as f64 / self.cooling.1 as f64) * luck;
        if self.value(&plan) <= self.value(&self.current) + mean * (heat * 1024.0).round() / 1024.0 {
            if self.value(&plan) < self.value(&self.best) {
                self.best = plan.clone();
            }
            self.current = plan;
        }
        self.cooling.0 += 1;
        if self.cooling.0 == self.cooling.1 {
            (self.cooling, self.current) = ((0, self.cooling.1.saturating_mul(2)), self.best.clone());
        }
        1500 + 15 * self.places + 3 * tried
    }
}

impl Heuristic for Routing {
    fn adopt(&mut self, incumbent: &[i64], _: &Domains) {
        let exits = |from: usize| {
            (0..self.places)
                .filter(|to| holds(self.arcs[from * self.places + to], incumbent))
                .collect::<Vec<_>>()
        };
        let mut plan =
            Plan { routes: Vec::new(), unserved: (0..self.places).filter(|&it| exits(it) == [it]).collect() };
        for first in exits(self.depot) {
            let stops = std::iter::successors(Some(first), |&place| {
                exits(place).pop().filter(|_| place != self.depot)
            });
            let mut route = Route {
                stops: [self.depot].into_iter().chain(stops.take(self.places)).collect(),
                ..Route::default()
            };
            if !self.settle(&mut route) {
                return;
            }
            plan.routes.push(route);
        }
        self.known = self.value(&plan);
        if self.known < self.value(&self.best) {
            self.best = plan;
        }
    }

    fn propose(&mut self, until: u64, random: &mut Random, budget: &Budget) -> Result<Option<Vec<Lit>>> {
        while budget.work() < until {
            budget.tick(self.step(random))?;
        }
        let (value, Plan { routes, unserved }) = (self.value(&self.best), &self.best);
        if value >= self.known || unserved.iter().any(|&it| self.cost(it, it).is_infinite()) {
            return Ok(None);
        }
        self.known = value;
        let pairs = routes.iter().flat_map(|it| it.stops.windows(2).map(|pair| (pair[0], pair[1])));
        Ok(Some(
            pairs
                .chain(unserved.iter().map(|&it| (it, it)))
                .map(|(from, to)| self.arcs[from * self.places + to])
                .collect(),
        ))
    }
}
