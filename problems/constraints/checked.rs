//! The rules under one case's constants, with their names resolved and their types checked.

use std::collections::BTreeSet;

use engine::flatten::Flattener;
use engine::lang::{
    Checker, Datum, Definition, Evaluator, Expr, Node, Qualifier, Scalar, Scope, Signature, Type,
};
use engine::network::{Pick, Prefer};
use engine::{Budget, Error, Network, Result};

use super::board::Layout;
use super::clues::{self, Clue, plain};
use super::spec::{Case, ConstraintDeclaration, Declarations, Setting};

const MOST_INSTANCES: usize = 1 << 22;

pub struct Checked {
    pub scope: Scope,
    pub constraints: Vec<Constraint>,
    pub cost: Expr,
    pub clues: Vec<Clue>,
    hints: Vec<(Expr, Pick, Prefer)>,
    pub layout: Option<Layout>,
    /// How many of the constraints are the rules', and not the case's.
    of_rules: usize,
}

pub struct Constraint {
    signature: Signature,
    /// Its `each` and its `when`.
    instances: Vec<Qualifier>,
    pub holds: Expr,
    pub soft: Option<Expr>,
}

impl Checked {
    pub fn new(rules: &Declarations, case: &Case, budget: &Budget) -> Result<Self> {
        let setting = case.parse()?;
        let constants = case.own_constants(&setting);
        let checked = rules.consts.checked(constants, |all| {
            Self::within(Checker::new(all, &rules.vars, &rules.defs, budget)?, rules, case, &setting)
        })?;
        rules.consts.refuse_leftovers(constants, &checked.scope)?;
        rules.consts.refuse_strays(constants, &checked.scope).map(|()| checked)
    }

    fn within<'b>(
        checker: Checker<'b>,
        rules: &'b Declarations,
        case: &Case,
        setting: &Setting,
    ) -> Result<Self> {
        let mut checker = checker.with_automata(&rules.automata);
        for (variable, written) in checker.scope().variables().iter().zip(&rules.vars) {
            if variable.ty.scalar == Scalar::Set {
                return Err(written.value.start().error_with(
                    "only a `model` can have a variable that is a set",
                    "use an array of bools",
                ));
            }
        }
        if checker.scope().slots() == 0 {
            return Err(rules.vars[0].value.start().error("there is no variable, as every array is empty"));
        }

        let constraints = rules
            .constraints
            .iter()
            .chain(&setting.constraints)
            .map(|it| constraint(&mut checker, it))
            .collect::<Result<_>>()?;
        let cost = checker.expect(&rules.cost, &Type::INT)?;
        let given = Vec::from_iter(setting.clues.iter().chain(&case.data.clues));
        let clues = clues::check(&mut checker, &rules.clues, &rules.secret, &given)?;
        let hint =
            |(vars, pick, prefer): &(Node, Pick, Prefer)| Ok((plain(&mut checker, vars)?, *pick, *prefer));
        let hints = rules.search.iter().map(hint).collect::<Result<_>>()?;
        let layout = rules.show.as_ref().map(|show| show.check(&mut checker, &clues)).transpose()?;
        let scope = checker.into_scope();

        Ok(Self { scope, constraints, cost, clues, hints, layout, of_rules: rules.constraints.len() })
    }

    /// Shows each instance of a constraint, with the values of its parameters.
    pub fn each_instance<'c>(
        &'c self,
        budget: &Budget,
        mut visit: impl FnMut(&'c Constraint, &[Datum]) -> Result<()>,
    ) -> Result<()> {
        let (mut evaluator, mut count) = (Evaluator::new(&self.scope, &[], budget), 0);
        for constraint in &self.constraints {
            evaluator.each_choice(&constraint.instances, &mut |_| {
                count += 1;
                if count > MOST_INSTANCES {
                    return Err(constraint.holds.site.beginning().error(format_args!(
                        "the constraints are over the limit of {MOST_INSTANCES} instances"
                    )));
                }
                Ok(())
            })?;
        }
        self.constraints.iter().try_for_each(|constraint| {
            evaluator.each_choice(&constraint.instances, &mut |it| visit(constraint, it.locals()))
        })
    }

    /// The name of one instance of a constraint, such as `row(r=2)`.
    pub fn name(&self, constraint: &Constraint, parameters: &[Datum]) -> String {
        constraint.signature.name_with(parameters, &self.scope)
    }

    /// The names of the case's own constraints.
    pub fn own_names(&self) -> Vec<String> {
        self.constraints[self.of_rules..].iter().map(|it| it.signature.name.clone()).collect()
    }

    pub fn network(&self, budget: &Budget) -> Result<Network> {
        let (mut flattener, mut wishes) = (Flattener::new(&self.scope, &[], budget)?, Vec::new());
        self.each_instance(budget, |constraint, parameters| {
            let name = || self.name(constraint, parameters);
            match &constraint.soft {
                Some(price) => wishes.push((&constraint.holds, price, parameters.to_vec())),
                None => {
                    _ = flattener
                        .require(name(), &constraint.holds, parameters)
                        .map_err(|error| in_instance(error, &name(), parameters))?
                }
            }
            Ok(())
        })?;
        for clue in self.clues.iter().filter(|it| !it.is_hidden()) {
            let words = self.layout.as_ref().map_or(&[][..], |it| it.words_of(&clue.name));
            flattener.reveal(&clue.name, &clue.expr, &clue.revealed, words)?;
        }
        self.hints.iter().try_for_each(|(vars, pick, prefer)| flattener.hint(vars, *pick, *prefer))?;
        flattener.finish_with_cost(&self.cost, &wishes)
    }
}

fn in_instance(error: Error, name: &str, parameters: &[Datum]) -> Error {
    if parameters.is_empty() || error.is_limit() {
        error
    } else {
        error.prefixed(format_args!("in `{}`", engine::lang::excerpt(name)))
    }
}

fn constraint(checker: &mut Checker, declaration: &ConstraintDeclaration) -> Result<Constraint> {
    let instances = checker.as_constant(|checker| {
        let each = declaration.each.iter().map(|it| checker.bind(&it.name, &it.value).map(Qualifier::For));
        let mut instances = each.collect::<Result<Vec<_>>>()?;
        instances.extend(
            declaration
                .when
                .as_ref()
                .map(|when| checker.expect(when, &Type::BOOL))
                .transpose()?
                .map(Qualifier::If),
        );
        Ok(instances)
    })?;
    let holds = checker.expect(&declaration.holds, &Type::BOOL)?;
    let soft = declaration.soft.as_ref().map(|price| checker.expect(price, &Type::INT)).transpose()?;
    Ok(Constraint {
        signature: Signature { name: declaration.name.clone(), parameters: checker.unbind() },
        instances,
        holds,
        soft,
    })
}

/// Warns of the variables that no case mentions.
pub fn warnings(rules: &Declarations, cases: &[&Case], budget: &Budget) -> Result<Vec<Error>> {
    let (bare, mut unused) = ([&Case::default()], BTreeSet::from_iter(rules.vars.iter().map(|it| &it.name)));
    for case in if cases.is_empty() { &bare } else { cases } {
        match Checked::new(rules, case, budget) {
            Ok(checked) => unused.retain(|name| !checked.scope.is_used(name)),
            Err(error) if cases.is_empty() => return Err(error),
            // The case reports that for itself.
            Err(_) => return Ok(Vec::new()),
        }
    }
    let warning = |variable: &Definition| {
        let warning = Error::new(format_args!("the variable `{}` is unused", variable.name));
        variable.blame(warning.help("nothing mentions it, so each of its values makes another solution"))
    };
    Ok(rules.vars.iter().filter(|it| unused.contains(&it.name)).map(warning).collect())
}
