//! Named expressions. A def's types follow from its arguments, so it is checked anew at each call.

use super::calls::FUNCTIONS;
use super::check::{Binding, Checker, MOST_NODES};
use super::expr::{Expr, Term};
use super::scope::Role;
use crate::base::Result;
use crate::lang::syntax::field::Def;
use crate::lang::syntax::parser::{Node, Syntax};

impl<'b> Checker<'b> {
    pub(super) fn declare_defs(&mut self, defs: &'b [Def]) -> Result<()> {
        let first = self.defs.len();
        for def in defs {
            self.scope
                .declare(&def.name, Role::Def(self.defs.len()))
                .map_err(|error| def.site.place(error))?;
            self.defs.push(def);
        }
        (first..).zip(defs).try_for_each(|(index, def)| {
            self.resolve(&def.body, index, &mut def.parameters.iter().map(|it| &**it).collect())
                .map(|size| self.def_sizes.push(size))
        })
    }

    /// Makes sure that every name in the def with this index is known, even if nothing calls it.
    /// Gives the number of nodes that checking it takes at least.
    fn resolve<'n>(&self, node: &'n Node, index: usize, locals: &mut Vec<&'n str>) -> Result<usize> {
        let mut size = usize::from(!matches!(node.syntax, Syntax::Binary(".." | "..=")));
        let (outer, mut children) = (locals.len(), &node.children[..]);
        match &node.syntax {
            Syntax::Name(name) if locals.contains(&&**name) => {}
            Syntax::Name(name) | Syntax::Call(name) => {
                match (self.scope.globals.get(name).map(|it| it.role), &node.syntax) {
                    (Some(Role::Def(other)), _) if other >= index => {
                        let fault =
                            if other == index { "cannot use itself" } else { "is used before it is defined" };
                        return Err(node.site.error_with(
                            format_args!("`{name}` {fault}"),
                            "a def may use only the defs before it",
                        ));
                    }
                    (Some(Role::Def(other)), _) => size = self.def_sizes[other] + 1,
                    (Some(_), Syntax::Name(_)) => {}
                    (None, Syntax::Name(_)) => {
                        return Err(self.unknown_name(name, &node.site, locals.iter().copied()));
                    }
                    _ if name == "follows" => children = children.get(1..).unwrap_or_default(),
                    _ if FUNCTIONS.iter().any(|known| known.0 == name) => {}
                    _ => return Err(self.misuse(name, &node.site)),
                }
            }
            Syntax::Comprehension | Syntax::Quantified(_) => {
                for clause in &children[1..] {
                    size += self.resolve(&clause.children[0], index, locals)?;
                    if let Syntax::For(name) = &clause.syntax {
                        locals.push(name);
                    }
                }
                children = &children[..1];
            }
            _ => {}
        }
        for child in children {
            size = size.saturating_add(self.resolve(child, index, locals)?);
        }
        locals.truncate(outer);
        Ok(size.min(MOST_NODES + 1))
    }

    /// Checks a call of a def, or its bare name.
    pub(super) fn expand(&mut self, index: usize, call: &Node) -> Result<Expr> {
        let Def { name, parameters, body, .. } = self.defs[index];
        if parameters.len() != call.children.len() {
            let usage = if parameters.is_empty() {
                name.clone()
            } else {
                format!("{name}({})", parameters.join(", "))
            };
            return Err(call.site.error_with(
                format_args!("`{name}` has the wrong arguments"),
                format_args!("write `{usage}`"),
            ));
        }
        self.check_size(self.def_sizes[index], &call.site)?;
        let argument =
            |node| self.check(node).and_then(|it| if it.is_constant() { self.folded(it) } else { Ok(it) });
        let arguments = call.children.iter().map(argument).collect::<Result<Vec<_>>>()?;
        let (outer, hidden) = (self.locals.len(), self.hidden_locals);
        self.hidden_locals = outer;
        self.locals.extend(parameters.iter().zip(&arguments).map(|(name, argument)| Binding {
            name: name.clone(),
            ty: argument.ty.clone(),
            dependence: argument.dependence,
            value: matches!(argument.term, Term::Constant(_)).then(|| argument.clone()),
        }));
        let body = self.check(body)?;
        self.locals.truncate(outer);
        self.hidden_locals = hidden;
        if arguments.is_empty() {
            return Ok(body);
        }
        Ok(Expr::new(body.ty.clone(), Term::Let { arguments, body: Box::new(body) }, &call.site))
    }
}
