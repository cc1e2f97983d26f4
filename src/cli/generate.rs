//! `engine generate`.

use super::args::{Generate, GradeName, SymmetryName};
use super::console::Console;
use super::{files, setup};
use crate::base::Result;
use crate::session::{Document, GenerateRequest, Options, Spec};
use crate::{Grade, Registry, Symmetry};

pub fn generate(args: &Generate, registry: &Registry, console: &mut Console) -> Result<()> {
    let &Generate { seed, size, native, .. } = args;
    let grade = args.grade.map(|name| match name {
        GradeName::Easy => Grade::Easy,
        GradeName::Medium => Grade::Medium,
        GradeName::Hard => Grade::Hard,
    });
    let symmetry = args.symmetry.map(|name| match name {
        SymmetryName::Turn => Symmetry::Turn,
        SymmetryName::Mirror => Symmetry::Mirror,
        SymmetryName::Diagonal => Symmetry::Diagonal,
    });
    let wanted = &GenerateRequest { seed, size, grade, cases: args.cases.map(Into::into), native };
    let options = &Options {
        case: args.case.map(Into::into),
        keep: args.keep.clone(),
        symmetry,
        ..args.limits.options()
    };
    let Document { text, warnings, limit } = match &args.from {
        None => registry.generate(args.problem.as_deref().unwrap_or_default(), wanted, options)?,
        Some(path) => {
            let mut spec = Spec::open(registry, path)?;
            if !args.input.is_empty() {
                spec.replace_cases(&files::expand(&args.input))?;
            }
            args.constants.iter().try_for_each(|(name, expression)| spec.define(name, expression))?;
            let generated = spec.derive(wanted, options)?;
            setup::warn_of_idle_constants(&spec, console);
            generated
        }
    };
    warnings.iter().for_each(|warning| console.warn(warning));
    console.print(&text)?;
    limit.map_or(Ok(()), Err)
}
