//! Fitted constants as text.

use std::fmt::Write;

use super::history::logarithm;
use crate::answer::fitted::{Entry, Fitted};
use crate::base::text::printable;

pub(super) fn write(fitted: &Fitted, out: &mut String) {
    let verdict = if fitted.converged { "converged" } else { "not converged" };
    let _ = writeln!(out, "log likelihood {}, {verdict}", logarithm(fitted.log_likelihood));
    let width = fitted.entries().map(|it| it.name.chars().count()).max().unwrap_or(0);
    for entry @ Entry { name, .. } in fitted.entries() {
        let remarks = [
            (&fitted.undetermined, ", not determined"),
            (&fitted.at_end, ", at an end of its range"),
            (&fitted.collapsed, ", collapsed"),
            (&fitted.held, ", held"),
        ];
        let remark = remarks.into_iter().find(|it| it.0.contains(name)).map_or("", |it| it.1);
        let _ = writeln!(out, "{:width$} = {}{remark}", printable(name), measured(entry));
    }
}

/// The error has two digits, and the value as many places.
fn measured(&Entry { value, error, .. }: &Entry) -> String {
    let places = |size: f64, digits: i32| {
        usize::try_from(digits - 1 - size.abs().log10().floor().max(-400.0) as i32).unwrap_or(0)
    };
    match error.filter(|&it| it > 0.0) {
        Some(error) if places(error, 2) > 9 => format!("{value:.3e} ± {error:.1e}"),
        Some(error) => format!("{value:.0$} ± {error:.0$}", places(error, 2)),
        None if value == 0.0 => "0".into(),
        None if places(value, 4) > 9 => format!("{value:.3e}"),
        None => format!("{value:.0$}", places(value, 4)),
    }
}
