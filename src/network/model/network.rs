//! A formula with the names that users know: of its variables, and of the constraints that own its rules.

use std::borrow::Cow;
use std::fmt::{self, Debug, Display};
use std::ops::{Range, RangeInclusive};
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::domain::Domain;
use super::formula::{Formula, Statement};
use super::imbalance::Imbalance;
use super::rule::Rule;
use super::term::{Literal, Var};
use super::variable::{Labels, MOST_NAMED_VALUES, NamedVariable, check_labels};
use crate::answer::cost::CostForm;
use crate::answer::names::NamedArray;
use crate::base::{Error, Result};

/// The limit on variables, on rules, and on the variables of one constraint.
pub(super) const MOST_ITEMS: usize = 1 << 24;

/// Variables, and named constraints on them.
///
/// Variables and constraints are each numbered from 0, in the order given. A solution is one value for
/// each variable. The methods never fail: [`Model::network`](crate::Model::network) reports the first misuse.
///
/// ```
/// use engine::network::Relation;
/// use engine::{Model, Network};
///
/// let mut network = Network::new();
/// let [ann, bob, eve] = ["Ann", "Bob", "Eve"].map(|name| network.integer(name, 1..=99));
/// network.all_different("no twins", [ann, bob, eve]);
/// network.compare("Ann is the eldest", ann, Relation::Greater, eve);
/// network.linear("together", [(1, ann), (1, bob), (1, eve)], Relation::Equal, 13);
/// let model = Model::network(network)?;
/// # Ok::<(), engine::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Network {
    pub(crate) formula: Formula,
    /// The names of the formula's outputs.
    pub(crate) variables: Vec<NamedVariable>,
    pub(crate) constraints: Vec<Constraint>,
    pub(crate) arrays: Vec<NamedArray>,
    /// The names of families of constraints, which may have no instance.
    pub(crate) families: Vec<String>,
    /// Pairs of clues, by their positions among the clues.
    pub(crate) twins: Vec<[usize; 2]>,
    pub(crate) sense: Option<Sense>,
    pub(crate) cost_form: CostForm,
    /// The cost as a plugin gave it: coefficients and the numbers of variables.
    pub(crate) stated_cost: Option<Vec<(i64, usize)>>,
    /// The statements and the variables that serve only to compute the cost.
    pricing: [Range<usize>; 2],
    pub(in crate::network) imbalances: Vec<Imbalance>,
    misuse: Option<Error>,
    /// The first thing in its rules that is legal but probably a mistake.
    pub(crate) doubt: Option<Error>,
    /// Why the cost is not one to maximise: it holds the price of a broken wish.
    pub(crate) reward: Option<Error>,
}

/// What `why` cites. It owns some statements.
#[derive(Clone, Debug)]
pub(crate) struct Constraint {
    pub name: String,
    /// What it says. A constraint without a caption is one rule, from which its description is made.
    pub caption: Option<Caption>,
    /// A plugin's own words for what its rule says.
    pub wording: Option<Box<str>>,
    /// If it is a clue, its kind. A generator hides those of later kinds first.
    pub clue: Option<u32>,
    pub first_statement: usize,
}

/// Text that is only made when it is read.
#[derive(Clone)]
pub(crate) struct Caption(pub Arc<dyn Display + Send + Sync + RefUnwindSafe>);

impl Debug for Caption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.0, f)
    }
}

/// Which cost a network's own question is after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sense {
    Least,
    Greatest,
}

impl Network {
    /// A network with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a variable with these distinct names for its values, and returns its number. The values
    /// themselves are 0, 1, 2, … in this order.
    pub fn variable(&mut self, name: impl Display, values: impl IntoIterator<Item = impl Display>) -> usize {
        let (name, mut values) = (name.to_string(), values.into_iter().take(MOST_NAMED_VALUES + 1));
        // Most variables have the values of the one before, and then none is stored again.
        let (last, mut text) =
            (self.variables.last().and_then(|last| last.labels.clone()).unwrap_or_default(), String::new());
        let mut shared = 0;
        let odd = values.find_map(|value| {
            text.clear();
            let _ = std::fmt::Write::write_fmt(&mut text, format_args!("{value}"));
            let is_same = last.get(shared).is_some_and(|label| label.1 == text);
            shared += usize::from(is_same);
            (!is_same).then(|| text.clone())
        });
        let labels: Labels = if odd.is_none() && shared == last.len() && shared > 0 {
            last
        } else {
            let names = last[..shared].iter().map(|label| label.1.clone());
            let labels: Labels = (0..).zip(names.chain(odd).chain(values.map(|it| it.to_string()))).collect();
            self.note(&name, check_labels(&labels));
            labels
        };
        let high = labels.len().saturating_sub(1) as i64;
        self.named(name, Domain::range(0, high), Some(labels).filter(|labels| !labels.is_empty()));
        self.variables.len() - 1
    }

    /// Adds a variable whose values are the integers of a range, however wide, and returns its number.
    pub fn integer(&mut self, name: impl Display, values: RangeInclusive<i64>) -> usize {
        let (name, (low, high)) = (name.to_string(), values.into_inner());
        if low > high {
            self.note(&name, Err(Error::new(format_args!("the range {low}..={high} is empty"))));
        }
        self.named(name, Domain::range(low, high), None);
        self.variables.len() - 1
    }

    /// Adds a variable that is no part of a solution: it is enough that some value of it will do.
    pub fn auxiliary(&mut self, values: RangeInclusive<i64>) -> Var {
        self.formula.auxiliary(*values.start(), *values.end())
    }

    /// The same for a variable to which the rules will leave just one value in each solution, such as a function's
    /// result. Counting and listing are faster with these.
    pub fn determined(&mut self, values: RangeInclusive<i64>) -> Var {
        self.formula.hidden(*values.start(), *values.end())
    }

    /// The variable of this number. If there is none, that is a misuse.
    pub fn var(&mut self, number: usize) -> Var {
        self.variables.get(number).map(|it| it.var).unwrap_or_else(|| {
            self.note("var", Err(Error::new(format_args!("there is no variable {number}"))));
            Var::constant(0)
        })
    }

    /// Starts a constraint, to which the rules of [`when`](Self::when) belong until the next one starts,
    /// and returns its number. `why` cites it by its name, and then tells what it `says`.
    pub fn constraint(
        &mut self,
        name: impl Into<String>,
        says: impl Display + Send + Sync + RefUnwindSafe + 'static,
    ) -> usize {
        self.begin(name.into(), Some(Caption(Arc::new(says))))
    }

    /// Makes a constraint a clue: something that one puzzle reveals, as opposed to a rule of all such puzzles.
    /// A grade does not count clues, and a generator may hide them.
    pub fn as_clue(&mut self, constraint: usize) {
        self.amend(constraint, |it| it.clue = Some(0));
    }

    /// Has a generator show both of two clues or neither. They go by their positions among the clues, and each is in
    /// one pair at most.
    pub fn pair_clues(&mut self, first: usize, second: usize) {
        self.twins.push([first, second]);
    }

    /// Gives the words in which `why` and `explain` tell what a constraint says.
    pub fn says(&mut self, constraint: usize, wording: impl Display) {
        self.amend(constraint, |it| it.wording = Some(wording.to_string().into()));
    }

    fn amend(&mut self, constraint: usize, change: impl FnOnce(&mut Constraint)) {
        if self.constraints.get_mut(constraint).map(change).is_none() {
            self.note("a constraint", Err(Error::new(format_args!("there is none of number {constraint}"))));
        }
    }

    pub(crate) fn named(&mut self, name: String, domain: Domain, labels: Option<Labels>) -> Var {
        let ((low, high), var) = (domain.bounds(), self.formula.variable(domain));
        self.formula.outputs.push(var);
        self.variables.push(NamedVariable { name, var, low, high, labels });
        var
    }

    /// Starts a constraint, to which what is required from now on belongs.
    pub(crate) fn begin(&mut self, name: String, caption: Option<Caption>) -> usize {
        let first_statement = self.formula.statements.len();
        self.constraints.push(Constraint { name, caption, wording: None, clue: None, first_statement });
        self.constraints.len() - 1
    }

    pub(crate) fn require(&mut self, guard: Literal, rule: Rule) {
        let owner = self.constraints.len().checked_sub(1).map(|number| number as u32);
        self.formula.statements.push(Statement { rule, guard, owner });
    }

    /// The numbers of statements and of variables so far.
    pub(crate) fn extent(&self) -> [usize; 2] {
        [self.formula.statements.len(), self.formula.domains.len()]
    }

    /// Given an earlier [`extent`](Self::extent), all that has come since then serves only the cost.
    pub(crate) fn set_cost(&mut self, cost: Var, since: Option<[usize; 2]>) {
        let (start, end) = (since.unwrap_or(self.extent()), self.extent());
        (self.formula.cost, self.pricing) = (Some(cost), [0, 1].map(|at| start[at]..end[at]));
    }

    /// A network with the same solutions. The cost would tie all the variables together, which makes counting slow.
    pub(crate) fn without_cost(&self) -> Cow<'_, Self> {
        let [statements, variables] = self.pricing.clone();
        if statements.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut network = Self { pricing: Default::default(), ..self.clone() };
        network.retain(|number, _| !statements.contains(&number));
        network.formula.indicators.retain(|_, var| !variables.contains(&var.index()));
        network.formula.domains[variables].fill(Domain::range(0, 0));
        (network.formula.cost, network.formula.earlier_costs) = Default::default();
        Cow::Owned(network)
    }

    /// Drops the statements that fail a test, which also gets their numbers. The cost must have been dropped.
    pub(crate) fn retain(&mut self, is_kept: impl Fn(usize, &Statement) -> bool) {
        let mut numbers = 0..;
        self.formula.statements.retain(|statement| is_kept(numbers.next().unwrap_or_default(), statement));
        for (number, statement) in self.formula.statements.iter().enumerate().rev() {
            statement.owner.inspect(|&owner| self.constraints[owner as usize].first_statement = number);
        }
    }

    /// Keeps the first misuse, for [`check`](Self::check) to report.
    pub(super) fn note(&mut self, name: &str, check: Result<()>) {
        if let (None, Err(misuse)) = (&self.misuse, check) {
            self.misuse = Some(misuse.prefixed(format_args!("`{name}`")));
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.misuse.clone().map_or(self.check_size(), Err)
    }

    pub(crate) fn check_size(&self) -> Result<()> {
        let [statements, variables] = self.extent();
        let sizes = [(variables - 1, "variables"), (statements.max(self.constraints.len()), "constraints")];
        match sizes.into_iter().find(|size| size.0 > MOST_ITEMS) {
            Some((_, what)) => Err(Error::new(format_args!("the limit is {MOST_ITEMS} {what}"))),
            None => Ok(()),
        }
    }

    /// The one rule of a constraint that has no caption of its own.
    pub(crate) fn rule_of(&self, constraint: usize) -> Option<&Rule> {
        let first = self.constraints.get(constraint).filter(|it| it.caption.is_none())?.first_statement;
        self.formula.statements.get(first).filter(|it| it.owner == Some(constraint as u32)).map(|it| &it.rule)
    }

    /// The number of the named variable that this is a view of.
    pub(crate) fn number_of(&self, var: Var) -> Option<usize> {
        self.variables.binary_search_by_key(&var.index(), |it| it.var.index()).ok()
    }

    /// The numbers of the constraints that are clues.
    pub(crate) fn clues(&self) -> Vec<usize> {
        (0..self.constraints.len()).filter(|&it| self.constraints[it].clue.is_some()).collect()
    }

    /// A contradiction among the kept constraints that arithmetic shows at once. One of a single constraint comes first.
    pub(crate) fn imbalance(&self, is_kept: impl Fn(usize) -> bool) -> Option<&Imbalance> {
        let applying =
            self.imbalances.iter().filter(|it| it.constraints.iter().all(|&number| is_kept(number)));
        applying.min_by_key(|it| it.constraints.len() > 1)
    }
}
