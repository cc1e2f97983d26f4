//! A network as it is stated: variables, and rules that belong to named constraints or define hidden variables.

use std::borrow::Cow;
use std::fmt::{self, Debug, Display};
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Deserialize;

use super::kernel::literal::{Literal, Var, simplify_alternatives};
use super::rule::{Relation, Rule, Sum};
use super::totals::Imbalance;
use super::variable::{Labels, NamedVariable};
use crate::base::{Error, Result};

/// The limit on variables, on rules, and on the variables of one constraint.
pub(crate) const MOST_ITEMS: usize = 1 << 24;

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
    pub(crate) variables: Vec<NamedVariable>,
    /// The bounds of the kernel's variables from 1 on. Those without a name are hidden. Each of them has
    /// exactly one value for any values of the named ones, unless there are auxiliaries.
    pub(super) ranges: Vec<(i64, i64)>,
    pub(super) has_auxiliaries: bool,
    pub(crate) constraints: Vec<Constraint>,
    pub(super) statements: Vec<Statement>,
    /// The booleans that say that a wide variable has a value.
    pub(super) equalities: HashMap<(usize, i64), Literal>,
    /// The variables that are 1 where a literal is true.
    pub(super) indicators: HashMap<Literal, Var>,
    pub(crate) cost: Option<Var>,
    pub(super) sense: Option<Sense>,
    /// The cost as a plugin gave it: coefficients and the numbers of variables.
    pub(super) stated_cost: Option<Vec<(i64, usize)>>,
    /// The statements and the `ranges` that serve only to compute the cost.
    pricing: [Range<usize>; 2],
    pub(crate) hints: Vec<Hint>,
    pub(super) imbalances: Vec<Imbalance>,
    pub(super) misuse: Option<Error>,
    /// The first thing in its rules that is legal but probably a mistake.
    pub(crate) doubt: Option<Error>,
    /// Why the cost is not one to maximise: it holds the price of a broken wish.
    pub(crate) reward: Option<Error>,
}

#[derive(Clone, Debug)]
pub(crate) struct Constraint {
    pub name: String,
    /// What it says. Without that, its first statement tells.
    pub caption: Option<Caption>,
    /// A plugin's own words for what its rule says.
    pub(super) wording: Option<Box<str>>,
    /// If it is a clue, its kind. A generator hides those of later kinds first.
    pub clue: Option<u32>,
    pub(super) first_statement: usize,
}

/// The text is only made when it is read.
#[derive(Clone)]
pub(crate) struct Caption(pub Arc<dyn Display + Send + Sync + RefUnwindSafe>);

impl Debug for Caption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.0, f)
    }
}

/// Which cost a network's own question is after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sense {
    Least,
    Greatest,
}

#[derive(Clone, Debug)]
pub(super) struct Statement {
    pub rule: Rule,
    /// The rule must hold where this does.
    pub guard: Literal,
    /// Its constraint. Without one it defines hidden variables, and is never dropped.
    pub owner: Option<u32>,
}

/// Which open variable a search takes next.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pick {
    /// The first.
    #[default]
    InOrder,
    /// The one with the fewest values left.
    Fewest,
    /// The one that can have the least value.
    Least,
    /// The one that can have the greatest value.
    Greatest,
    /// The one with the most values left.
    Most,
    /// The one whose two least values are furthest apart.
    Regret,
    /// The one with the greatest part in recent failures, for each of its values.
    Busiest,
}

/// Which of a variable's values a search tries first.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prefer {
    /// The least.
    #[default]
    Least,
    /// The greatest.
    Greatest,
    /// The lower half.
    Split,
    /// The upper half.
    UpperSplit,
    /// The middle one of the values left.
    Median,
    /// The one nearest to the mean of its bounds.
    Middle,
    /// Any, by chance. The same seed makes the same choices.
    Random,
}

#[derive(Clone, Debug)]
pub(crate) struct Hint {
    pub vars: Vec<Var>,
    pub pick: Pick,
    pub prefer: Prefer,
}

/// The clauses by which a boolean says that a variable has a value.
pub(super) fn equality_clauses(is_equal: Literal, var: Var, value: i64) -> [Vec<Literal>; 3] {
    let (from, to) = (var.at_least(value), var.at_most(value));
    [vec![!is_equal, from], vec![!is_equal, to], vec![is_equal, !from, !to]]
}

impl Network {
    /// A network with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn hidden(&mut self, low: i64, high: i64) -> Var {
        self.ranges.push((low, high));
        Var::new(self.ranges.len(), low, high)
    }

    pub(crate) fn boolean(&mut self) -> Literal {
        self.hidden(0, 1).at_least(1)
    }

    pub(crate) fn named(&mut self, name: String, (low, high): (i64, i64), labels: Option<Labels>) -> Var {
        let var = self.hidden(low, high);
        if let Some(labels) = labels.as_ref().filter(|labels| labels.len() as u64 - 1 != high.abs_diff(low)) {
            let any = labels.iter().map(|label| self.equals(var, label.0)).collect();
            self.define(Rule::Clause(any));
        }
        self.variables.push(NamedVariable { name, var, low, high, labels });
        var
    }

    /// The bounds that a variable was made with.
    pub(crate) fn range(&self, var: Var) -> (i64, i64) {
        let (low, high) = var.index().checked_sub(1).map_or((0, 0), |index| self.ranges[index]);
        let (low, high) = if var.is_wide() { (low, high) } else { (0, high - low) };
        (low.wrapping_add(var.offset()), high.wrapping_add(var.offset()))
    }

    /// The literal that a variable has a value.
    pub(crate) fn equals(&mut self, var: Var, value: i64) -> Literal {
        let (low, high) = self.range(var);
        match var.equals(value) {
            _ if !(low..=high).contains(&value) => Literal::FALSE,
            Some(literal) => literal,
            None if value == low => var.at_most(value),
            None if value == high => var.at_least(value),
            None => {
                let key = (var.index(), value.wrapping_sub(var.offset()));
                self.equalities.get(&key).copied().unwrap_or_else(|| {
                    let is_equal = self.boolean();
                    equality_clauses(is_equal, var, value)
                        .into_iter()
                        .for_each(|clause| self.define(Rule::Clause(clause)));
                    self.equalities.insert(key, is_equal);
                    is_equal
                })
            }
        }
    }

    /// The literal that one of these holds.
    pub(crate) fn any(&mut self, mut literals: Vec<Literal>) -> Literal {
        simplify_alternatives(&mut literals).unwrap_or_else(|| {
            let any = self.boolean();
            self.define_any(any, literals);
            any
        })
    }

    pub(crate) fn define_any(&mut self, any: Literal, mut literals: Vec<Literal>) {
        literals.iter().for_each(|&literal| self.define(Rule::Clause(vec![!literal, any])));
        literals.push(!any);
        self.define(Rule::Clause(literals));
    }

    /// A hidden variable that equals a sum. `None` if that may not fit in 64 bits.
    pub(crate) fn total(&mut self, mut sum: Sum) -> Option<Var> {
        let (low, high) = sum.bounds(|var| self.range(var));
        let total = self.hidden(low.try_into().ok()?, high.try_into().ok()?);
        sum.terms.push((-1, total));
        self.define(Rule::Linear(sum, Relation::Equal));
        Some(total)
    }

    /// The numbers of statements and of variables so far.
    pub(crate) fn extent(&self) -> [usize; 2] {
        [self.statements.len(), self.ranges.len()]
    }

    /// With an earlier [`extent`](Self::extent), all that has come since then serves only the cost.
    pub(crate) fn set_cost(&mut self, cost: Var, since: Option<[usize; 2]>) {
        let (start, end) = (since.unwrap_or(self.extent()), self.extent());
        (self.cost, self.pricing) = (Some(cost), [0, 1].map(|at| start[at]..end[at]));
    }

    /// The same solutions. The cost would tie all the variables together, which makes counting slow.
    pub(super) fn without_cost(&self) -> Cow<'_, Self> {
        let [statements, variables] = self.pricing.clone();
        if statements.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut network = Self { cost: None, pricing: Default::default(), ..self.clone() };
        network.statements[statements].fill(Statement {
            rule: Rule::Clause(vec![Literal::TRUE]),
            guard: Literal::TRUE,
            owner: None,
        });
        network.equalities.retain(|_, literal| {
            literal.var().index() <= variables.start || literal.var().index() > variables.end
        });
        network.ranges[variables].fill((0, 0));
        Cow::Owned(network)
    }

    /// Starts a constraint, to which what is required from now on belongs.
    pub(crate) fn begin(&mut self, name: String, caption: Option<Caption>) -> usize {
        let first_statement = self.statements.len();
        self.constraints.push(Constraint { name, caption, wording: None, clue: None, first_statement });
        self.constraints.len() - 1
    }

    pub(crate) fn require(&mut self, guard: Literal, rule: Rule) {
        let owner = self.constraints.len().checked_sub(1).map(|number| number as u32);
        self.statements.push(Statement { rule, guard, owner });
    }

    pub(crate) fn define(&mut self, rule: Rule) {
        self.define_where(Literal::TRUE, rule);
    }

    pub(crate) fn define_where(&mut self, guard: Literal, rule: Rule) {
        self.statements.push(Statement { rule, guard, owner: None });
    }

    pub(crate) fn check_size(&self) -> Result<()> {
        let sizes = [
            (self.ranges.len(), "variables"),
            (self.statements.len().max(self.constraints.len()), "constraints"),
        ];
        match sizes.into_iter().find(|size| size.0 > MOST_ITEMS) {
            Some((_, what)) => Err(Error::new(format_args!("the limit is {MOST_ITEMS} {what}"))),
            None => Ok(()),
        }
    }

    /// The one rule of a constraint that has no caption of its own.
    pub(super) fn rule_of(&self, constraint: usize) -> Option<&Rule> {
        let Constraint { first_statement, .. } =
            self.constraints.get(constraint).filter(|it| it.caption.is_none())?;
        self.statements
            .get(*first_statement)
            .filter(|it| it.owner == Some(constraint as u32))
            .map(|it| &it.rule)
    }

    /// The number of the named variable that this is. They were made in order.
    pub(crate) fn number_of(&self, var: Var) -> Option<usize> {
        self.variables.binary_search_by_key(&var.index(), |it| it.var.index()).ok()
    }

    /// A contradiction among the kept constraints that arithmetic shows at once, the smallest first.
    pub(super) fn imbalance(&self, is_kept: impl Fn(usize) -> bool) -> Option<&Imbalance> {
        let applying =
            self.imbalances.iter().filter(|it| it.constraints.iter().all(|&number| is_kept(number)));
        applying.min_by_key(|it| it.constraints.len() > 1)
    }
}
