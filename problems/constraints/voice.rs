//! The rules' `names`, `helpers` and `techniques`: how an explanation speaks.

use std::collections::HashMap;

use engine::lang::{Checker, Datum, Entries, Evaluator, Expr, Field, Node, Scope, Type};
use engine::{Budget, Error, Result};

/// A text with expressions in braces, such as `r{r+1}c{c+1}`.
pub struct Template<T> {
    /// An array's name or a constraint's.
    pub subject: String,
    /// The names of an array's indexes, where they are written out as in `cell[y][x]`.
    indexes: Vec<String>,
    /// Each expression, after the text that comes before it.
    parts: Vec<(String, T)>,
    end: String,
    key: Node,
}

pub fn parse(names: &Entries, field: &Field) -> Result<Vec<Template<Node>>> {
    let template = |(key, mut text): (&str, &str)| {
        let (mut parts, mut words) =
            (Vec::new(), key.split(['[', ']']).map(str::trim).filter(|it| !it.is_empty()).map(String::from));
        while let Some((before, rest)) = text.split_once('{') {
            let unclosed = || Error::new("a `{` is not closed").within(key).within("names");
            let (inside, after) = rest.split_once('}').ok_or_else(unclosed)?;
            parts.push((before.into(), field.inner(key).expression(inside)?));
            text = after;
        }
        Ok(Template {
            subject: words.next().unwrap_or_default(),
            indexes: words.collect(),
            parts,
            end: text.into(),
            key: field.inner(key).expression("0")?,
        })
    };
    names.iter().map(template).collect()
}

impl Template<Node> {
    pub fn blame(&self, error: Error) -> Error {
        self.key.start().place(error)
    }

    /// Unless they are written out, the indexes are `i`, `j` and `k`, and those of a grid also `r` and `c`.
    pub fn for_array(&self, depth: usize, checker: &mut Checker) -> Result<Template<Expr>> {
        let usual =
            ["i", "j", "k"].into_iter().take(depth).chain(["r", "c"].into_iter().filter(|_| depth == 2));
        let names = if self.indexes.is_empty() {
            Vec::from_iter(usual.map(String::from))
        } else {
            self.indexes.clone()
        };
        if !self.indexes.is_empty() && names.len() != depth {
            return Err(self.blame(Error::new(format_args!("`{}` has {depth} indexes", self.subject))));
        }
        let checked =
            self.check(&Vec::from_iter(names.iter().map(|name| (name.clone(), Type::INT))), checker)?;
        Ok(Template { indexes: names, ..checked })
    }

    pub fn check(&self, parameters: &[(String, Type)], checker: &mut Checker) -> Result<Template<Expr>> {
        let parts = checker.as_constant(|checker| {
            parameters.iter().for_each(|(name, ty)| checker.bind_input(name, ty.clone()));
            self.parts.iter().map(|(text, node)| Ok((text.clone(), checker.check(node)?))).collect()
        });
        checker.unbind();
        Ok(Template {
            subject: self.subject.clone(),
            indexes: Vec::new(),
            parts: parts?,
            end: self.end.clone(),
            key: self.key.clone(),
        })
    }
}

impl Template<Expr> {
    pub fn fill(&self, parameters: &[Datum], scope: &Scope, budget: &Budget) -> Result<String> {
        let mut evaluator = Evaluator::new(scope, &[], budget).with_locals(parameters.into());
        let parts = self.parts.iter().map(|(text, expr)| {
            Ok(format!("{text}{}", scope.show(&expr.ty.scalar, &evaluator.value(expr)?)))
        });
        parts.chain([Ok(self.end.clone())]).collect()
    }

    /// What to say for the first scalar of its array.
    pub fn name_first(&self, scope: &Scope) -> Option<String> {
        self.fill(&vec![Datum::Int(0); self.indexes.len()], scope, &Budget::brief()).ok()
    }

    /// Adds what to say for each scalar of an array of this type.
    pub fn name_each(
        &self,
        ty: &Type,
        (scope, budget): (&Scope, &Budget),
        names: &mut HashMap<String, String>,
    ) -> Result<()> {
        for cell in 0..if ty.is_ragged() { 0 } else { ty.cells() } {
            let (mut name, mut stride, mut path) = (self.subject.clone(), ty.cells(), Vec::new());
            for (length, axis) in ty.lengths.iter().zip(&ty.axes) {
                stride /= length;
                axis.append(cell / stride % length, &mut name);
                path.push(Datum::Int((cell / stride % length) as i64));
            }
            budget.tick(100)?;
            names.insert(
                name,
                self.fill(&Vec::from_iter(path.into_iter().cycle().take(self.indexes.len())), scope, budget)?,
            );
        }
        Ok(())
    }
}
