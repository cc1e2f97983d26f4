//! The costs of a network, and the wishes whose prices add to them.

use std::sync::Arc;

use super::flattener::Flattener;
use super::form::Affine;
use super::translate::overflow;
use crate::answer::cost::CostForm;
use crate::base::{Error, Result};
use crate::lang::{Arithmetic, Datum, Expr, Site};
use crate::network::model::Caption;
use crate::network::{Literal, Network};

/// A [`Flattener`] that has all its constraints, and now takes wishes. Where a cost faults, there is no solution.
pub struct Pricing<'a> {
    flattener: Flattener<'a>,
    form: CostForm,
    totals: Vec<Affine>,
    /// The network's extent before anything served a cost.
    start: [usize; 2],
    hazards: Vec<Vec<Literal>>,
}

impl<'a> Flattener<'a> {
    /// Goes on to the costs, of which the first matters most. Answers show them as a list if `is_list`.
    pub fn with_costs(mut self, costs: &[Expr], is_list: bool) -> Result<Pricing<'a>> {
        let (translator, places) =
            (&mut self.translator, costs.iter().map(|it| it.ty.scalar.places()).collect());
        let start = translator.gates.network.extent();
        let totals =
            costs.iter().map(|cost| translator.value(cost).map(|cost| translator.gates.affine(cost)));
        let totals = totals.collect::<Result<_>>()?;
        let hazards = std::mem::take(&mut translator.gates.hazards);
        Ok(Pricing {
            flattener: self,
            form: CostForm { places, is_list, has_changes: false },
            totals,
            start,
            hazards,
        })
    }
}

impl Pricing<'_> {
    /// Adds a price to the cost at this index where the condition does not hold. It has that cost's places.
    pub fn wish(&mut self, cost: usize, [condition, price]: [&Expr; 2], parameters: &[Datum]) -> Result<()> {
        let paid = self.flattener.with(parameters, |translator| {
            let granted = [translator.truth(condition)?, translator.gates.take_defined()];
            let is_paid = !translator.gates.all(granted);
            let amount = translator.given(is_paid, |it| it.value(price))?.unwrap_or(0.into());
            if translator.gates.bounds(&amount).1 > 0 {
                translator.gates.network.reward.get_or_insert_with(|| reward(&price.site));
            }
            Result::<_>::Ok(translator.gates.select(is_paid, amount, 0.into()))
        })?;
        let gates = &mut self.flattener.translator.gates;
        self.hazards.append(&mut gates.hazards);
        let total =
            self.totals.get_mut(cost).ok_or_else(|| Error::new(format_args!("there is no cost {cost}")))?;
        let so_far = std::mem::replace(total, Affine::constant(0));
        *total = so_far.add(Arithmetic::Add, gates.affine(paid)).ok_or_else(|| overflow(&price.site))?;
        Ok(())
    }

    /// The network with its costs.
    pub fn finish(mut self) -> Network {
        let gates = &mut self.flattener.translator.gates;
        let mut totals = Vec::from_iter(self.totals.into_iter().map(|total| gates.var(&total.into())));
        if let Some(last) = totals.pop() {
            gates.network.set_cost(last, self.hazards.is_empty().then_some(self.start));
            (gates.network.formula.earlier_costs, gates.network.cost_form) = (totals, self.form);
        }
        if !self.hazards.is_empty() {
            let caption = Caption(Arc::new("no index in it is out of range, and no divisor is 0"));
            gates.network.begin("cost".into(), Some(caption));
            gates.hazards = self.hazards;
            self.flattener.require_defined();
        }
        self.flattener.finish()
    }
}

fn reward(price: &Site) -> Error {
    let help = "a price is added to the cost where the wish is broken, so under `Maximize` make it negative";
    price.beginning().error_with("`Maximize` would break this wish to earn its price", help)
}
