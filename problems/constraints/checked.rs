//! The rules under one case's constants, with their names resolved and their types checked.

use std::collections::BTreeSet;
use std::sync::Arc;

use engine::flatten::Flattener;
use engine::lang::{
    Checker, Datum, Definition, Evaluator, Expr, Node, Qualifier, Scalar, Scope, Signature, Type,
};
use engine::network::{Pick, Prefer};
use engine::{Budget, Error, Network, Phrasebook, Result};

use super::board::Layout;
use super::charts::Charts;
use super::clues::{self, Clue, plain};
use super::spec::{Case, ConstraintDeclaration, Declarations, Setting};
use super::voice::Template;

const MOST_INSTANCES: usize = 1 << 22;

pub struct Checked {
    pub scope: Scope,
    pub constraints: Vec<Constraint>,
    /// The most important first.
    pub costs: Vec<Expr>,
    has_cost_list: bool,
    pub clues: Vec<Clue>,
    hints: Vec<(Expr, Pick, Prefer)>,
    pub layout: Option<Layout>,
    pub charts: Charts<Expr>,
    names: Vec<(Template<Expr>, Subject)>,
    /// How many of the constraints are the rules', and not the case's.
    of_rules: usize,
}

/// What one of the rules' `names` is for.
enum Subject {
    Array(Type),
    Constraint(usize),
}

pub struct Constraint {
    signature: Signature,
    /// Its `each` and its `when`.
    instances: Vec<Qualifier>,
    pub holds: Expr,
    /// Its price, and the index of the cost that this adds to.
    pub soft: Option<(Expr, usize)>,
}

impl AsRef<Scope> for Checked {
    fn as_ref(&self) -> &Scope {
        &self.scope
    }
}

impl Checked {
    pub fn new(rules: &Declarations, case: &Case, budget: &Budget) -> Result<Self> {
        let setting = case.parse()?;
        let constants = case.own_constants(&setting);
        let dataset = rules.tables.read(&case.data, budget)?;
        let checked = rules.consts.checked(constants, |all| {
            Self::within(
                Checker::with_data((&dataset, all), (&rules.vars, &[]), &rules.defs, budget)?,
                rules,
                case,
                &setting,
            )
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

        let declared = rules.constraints.iter().chain(&setting.constraints);
        let mut constraints =
            declared.map(|it| constraint(&mut checker, it, rules.costs.len())).collect::<Result<Vec<_>>>()?;
        let mut costs = rules.costs.iter().map(|cost| checker.amount(cost)).collect::<Result<Vec<_>>>()?;
        for (index, cost) in costs.iter_mut().enumerate() {
            let prices = constraints.iter_mut().filter_map(|it| it.soft.as_mut()).filter(|it| it.1 == index);
            checker.align(prices.map(|it| &mut it.0).chain([cost]).collect())?;
        }
        let given = Vec::from_iter(setting.clues.iter().chain(&case.data.clues));
        let clues = clues::check(&mut checker, &rules.clues, &rules.secret, &given)?;
        let hint =
            |(vars, pick, prefer): &(Node, Pick, Prefer)| Ok((plain(&mut checker, vars)?, *pick, *prefer));
        let hints = rules.search.iter().map(hint).collect::<Result<_>>()?;
        let layout = rules.board.as_ref().map(|board| board.check(&mut checker, &clues)).transpose()?;
        let charts = rules.charts.check(&mut checker)?;
        let names = names(&mut checker, rules, (&constraints, &clues))?;
        let (scope, has_cost_list, of_rules) =
            (checker.into_scope(), rules.has_cost_list, rules.constraints.len());

        Ok(Self { scope, constraints, costs, has_cost_list, clues, hints, layout, charts, names, of_rules })
    }

    fn check_size(&self, budget: &Budget) -> Result<()> {
        let mut count = 0;
        self.each_instance(
            |_| true,
            budget,
            |constraint, _| {
                count += 1;
                if count > MOST_INSTANCES {
                    let cause = format!("the constraints are over the limit of {MOST_INSTANCES} instances");
                    return Err(constraint.holds.site.beginning().error(cause));
                }
                Ok(())
            },
        )
    }

    fn each_instance<'c>(
        &'c self,
        is_wanted: fn(&Constraint) -> bool,
        budget: &Budget,
        mut visit: impl FnMut(&'c Constraint, &[Datum]) -> Result<()>,
    ) -> Result<()> {
        let mut evaluator = Evaluator::new(&self.scope, &[], budget);
        self.constraints.iter().filter(|it| is_wanted(it)).try_for_each(|constraint| {
            evaluator.each_choice(&constraint.instances, &mut |it| visit(constraint, it.locals()))
        })
    }

    /// Shows each instance of a constraint that must hold, with the values of its parameters.
    pub fn each_rule(
        &self,
        budget: &Budget,
        visit: impl FnMut(&Constraint, &[Datum]) -> Result<()>,
    ) -> Result<()> {
        self.check_size(budget).and_then(|()| self.each_instance(|it| it.soft.is_none(), budget, visit))
    }

    /// The same for the soft ones, each also with its price and the index of its cost.
    pub fn each_wish<'c>(
        &'c self,
        budget: &Budget,
        mut visit: impl FnMut(&Constraint, (&'c Expr, usize), &[Datum]) -> Result<()>,
    ) -> Result<()> {
        self.each_instance(
            |it| it.soft.is_some(),
            budget,
            |wish, parameters| {
                wish.soft.iter().try_for_each(|(price, cost)| visit(wish, (price, *cost), parameters))
            },
        )
    }

    /// The name of one instance of a constraint, such as `row(r=2)`.
    pub fn name(&self, constraint: &Constraint, parameters: &[Datum]) -> String {
        constraint.signature.name_with(parameters, &self.scope)
    }

    pub fn phrasebook(&self, rules: &Declarations, budget: &Budget) -> Result<Phrasebook> {
        let (mut words, scope) = (Phrasebook::default(), &self.scope);
        for (template, subject) in &self.names {
            match *subject {
                Subject::Array(ref ty) => template.name_each(ty, (scope, budget), &mut words.names)?,
                Subject::Constraint(number) => Evaluator::new(scope, &[], budget).each_choice(
                    &self.constraints[number].instances,
                    &mut |it| {
                        words.names.insert(
                            self.name(&self.constraints[number], it.locals()),
                            template.fill(it.locals(), scope, budget)?,
                        );
                        Ok(())
                    },
                )?,
            }
        }
        for (name, said) in &rules.words {
            let variable = scope.variable(name)?;
            words.values.extend(variable.slots.clone().map(|slot| (variable.name_of(slot), said.clone())));
        }
        for helper in scope.variables().iter().filter(|it| rules.helpers.contains(&it.name)) {
            words.helpers.extend(helper.slots.clone().map(|slot| helper.name_of(slot)));
        }
        words.techniques.clone_from(&rules.techniques);
        Ok(words)
    }

    /// Whether sentences count this array's rows from 0, as its indexes do, or from 1, as `r{r + 1}c{c + 1}` does.
    pub fn first_index(&self, array: &str) -> usize {
        let template =
            self.names.iter().find(|it| it.0.subject == array && matches!(it.1, Subject::Array(_)));
        let name = template.and_then(|it| it.0.name_first(&self.scope));
        let number =
            name.iter().flat_map(|it| it.split(|c: char| !c.is_ascii_digit())).find(|it| !it.is_empty());
        usize::from(number == Some("1"))
    }

    /// The names of the case's own constraints.
    pub fn own_names(&self) -> Vec<String> {
        self.constraints[self.of_rules..].iter().map(|it| it.signature.name.clone()).collect()
    }

    pub fn network(&self, budget: &Budget) -> Result<Network> {
        let mut flattener = Flattener::new(&self.scope, &[], budget)?;
        self.constraints
            .iter()
            .filter(|it| it.soft.is_none())
            .for_each(|it| flattener.family(&it.signature.name));
        self.each_rule(budget, |rule, parameters| {
            let name = || self.name(rule, parameters);
            flattener
                .require(name(), &rule.holds, parameters)
                .map(drop)
                .map_err(|error| in_instance(error, &name(), parameters))
        })?;
        for clue in self.clues.iter().filter(|it| !it.is_hidden()) {
            let words = self.layout.as_ref().map_or(&[][..], |it| it.words_of(&clue.name));
            flattener.reveal(&clue.name, &clue.expr, &clue.revealed, words)?;
        }
        self.hints.iter().try_for_each(|(vars, pick, prefer)| flattener.hint(vars, *pick, *prefer))?;
        let mut pricing = flattener.with_costs(&self.costs, self.has_cost_list)?;
        self.each_wish(budget, |wish, (price, cost), parameters| {
            pricing
                .wish(cost, [&wish.holds, price], parameters)
                .map_err(|error| in_instance(error, &self.name(wish, parameters), parameters))
        })?;
        Ok(pricing.finish())
    }
}

/// Checks the rules' `names`, and that their `words`, `helpers` and `techniques` name what there is.
fn names(
    checker: &mut Checker,
    rules: &Declarations,
    (constraints, clues): (&[Constraint], &[Clue]),
) -> Result<Vec<(Template<Expr>, Subject)>> {
    for (at, helper) in rules.helpers.iter().enumerate() {
        checker.scope().variable(helper).map_err(|error| error.within(at).within("helpers").in_rules())?;
    }
    for (name, _) in &rules.words {
        checker
            .scope()
            .variable(name)
            .map_err(|error| error.within(name.as_str()).within("words").in_rules())?;
    }
    let families = || constraints.iter().map(|it| &it.signature.name).chain(clues.iter().map(|it| &it.name));
    let unknown = |name: &str, what: &str| {
        Error::new(format_args!("`{}` is no {what}", engine::lang::excerpt(name)))
            .suggest(name, families().chain(rules.vars.iter().map(|it| &it.name)))
    };
    for (at, technique) in rules.techniques.iter().enumerate() {
        if let Some(stray) = technique.uses.iter().find(|name| !families().any(|it| it == *name)) {
            return Err(unknown(stray, "constraint or clue")
                .within("uses")
                .within(at)
                .within("techniques")
                .in_rules());
        }
    }
    let mut names = Vec::new();
    for template in &rules.names {
        let (known, variable) = (
            names.len(),
            checker.scope().variables().iter().find(|it| it.name == template.subject).map(|it| it.ty.clone()),
        );
        if let Some(ty) =
            variable.or_else(|| Some(clues.iter().find(|it| it.name == template.subject)?.expr.ty.clone()))
        {
            names.push((template.for_array(ty.lengths.len(), checker)?, Subject::Array(ty)));
        }
        for (number, it) in constraints
            .iter()
            .enumerate()
            .filter(|it| it.1.signature.name == template.subject)
            .take(if names.len() > known { 0 } else { usize::MAX })
        {
            names.push((template.check(&it.signature.parameters, checker)?, Subject::Constraint(number)));
        }
        if names.len() == known {
            return Err(template.blame(unknown(&template.subject, "variable, constraint or clue")));
        }
    }
    Ok(names)
}

fn in_instance(error: Error, name: &str, parameters: &[Datum]) -> Error {
    if parameters.is_empty() || error.is_limit() {
        error
    } else {
        error.prefixed(format_args!("in `{}`", engine::lang::excerpt(name)))
    }
}

fn constraint(
    checker: &mut Checker,
    declaration: &ConstraintDeclaration,
    costs: usize,
) -> Result<Constraint> {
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
    let soft = match (&declaration.soft, declaration.priority.unwrap_or(costs)) {
        (None, _) if declaration.priority.is_some() => {
            return Err(declaration
                .holds
                .start()
                .error_with("this constraint has a `priority`, but no price", "give it one with `soft`"));
        }
        (None, _) => None,
        (Some(price), priority) if (1..=costs).contains(&priority) => {
            Some((checker.amount(price)?, priority - 1))
        }
        (Some(price), priority) => {
            return Err(price.start().error_with(
                format_args!("there is no cost of priority {priority}"),
                r#"priorities number the list under `cost` from 1, as in cost: ["0", "0"]"#,
            ));
        }
    };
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
        match case.checked.get().map_or_else(|| Checked::new(rules, case, budget).map(Arc::new), Ok) {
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
