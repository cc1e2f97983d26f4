//! The model of a transition system: a space for most questions, and a table for those that need one.

use std::sync::Arc;

use super::fitting::fit;
use super::follow::Follower;
use super::forecast::Forecaster;
use super::stages::Stages;
use super::tabulated::Tabulated;
use super::weigher::Weigher;
use crate::answer::chances::{Follow, History, Posterior, StateNames};
use crate::answer::event::Context;
use crate::answer::names::Names;
use crate::answer::outcome::Outcome;
use crate::answer::solver::LogAnalysis;
use crate::answer::{Ask, Contrast, Model};
use crate::base::error::unless_faulty;
use crate::base::{Budget, Error, Result};
use crate::compile::space::compiled::CompiledSpace;
use crate::compile::space::emission::{Expectations, contrast};
use crate::compile::system::checked::Checked;
use crate::hmm::dense::{self, Belief};
use crate::hmm::{PosteriorBuilder, Witnessed};
use crate::input::Log;

/// States, or moves for each row, for which a table is cheap.
const FEW: f64 = 64.0;

/// Compiles a transition system into a model.
///
/// # Errors
/// If its state is too large, its modulus is out of range, or a limit is reached.
pub fn model<'a>(checked: Arc<Checked>, budget: &Budget) -> Result<Model<'a>> {
    let space = Box::new(CompiledSpace::new(checked.clone(), budget)?);
    Model::analysed_space(space, Some(Box::new(Analysis(checked)))).map_err(|error| error.within("modulo"))
}

struct Analysis(Arc<Checked>);

impl Analysis {
    /// What keeps the space's own passes from the case.
    fn obstacle(&self) -> Option<&'static str> {
        match self.0.evidence.log().map_or(0, |log| log.sequences().len()) {
            2.. => Some("a log of several sequences"),
            _ => self.0.is_steered().then_some("a model whose moves depend on inputs"),
        }
    }

    /// `None` if there is no start state.
    fn tabulate(&self, budget: &Budget) -> Result<Option<(Tabulated, Stages)>> {
        let (stages, model) = (Stages::of(&self.0, budget)?, Tabulated::new(&self.0, false, budget)?);
        model.audit((&self.0.evidence, 0..self.0.looks()), &[], budget)?;
        Ok((!model.states.is_empty()).then_some((model, stages)))
    }

    /// Each part's posterior, or the look at which nothing is left.
    fn smooth(
        &self,
        (model, stages): &(Tabulated, Stages),
        workers: usize,
        budget: &Budget,
    ) -> Result<Result<Vec<PosteriorBuilder>, u32>> {
        let (looks, weigher) = (self.0.looks(), || Weigher::new(model, &self.0.evidence, (&[], usize::MAX)));
        let parts = stages.map(
            workers,
            weigher,
            |weigher, (_, part), budget| dense::smooth((&model.table, part), weigher, looks, budget),
            budget,
        )?;
        Ok(parts.into_iter().collect())
    }

    fn probabilities(&self, cx: &Context) -> Result<Option<Posterior>> {
        let Some(both @ (model, stages)) = &self.tabulate(cx.budget)? else { return Ok(None) };
        let Ok(parts) = self.smooth(both, cx.tactics.workers, cx.budget)? else { return Ok(None) };
        let posterior = PosteriorBuilder::joined(parts, stages.looks(), cx.budget)?;
        let (mut forecast, mut forecaster) = (Vec::new(), Forecaster::default());
        for &look in stages.last_looks.iter().filter(|_| cx.ahead > 0) {
            forecast.extend(forecaster.ahead(
                model,
                (&self.0.evidence, look),
                (Belief::of(&posterior.at(look)), cx.ahead),
                cx.budget,
            )?);
        }
        Ok(Some(Posterior {
            forecast,
            ..posterior.finish(&mut Named(model, Expectations::default()), cx.budget)?
        }))
    }

    fn likeliest(&self, cx: &Context) -> Result<Option<History>> {
        let Some((model, stages)) = &self.tabulate(cx.budget)? else { return Ok(None) };
        let weigher = || Weigher::new(model, &self.0.evidence, (&[], usize::MAX));
        let runs = stages.map(
            cx.tactics.workers,
            weigher,
            |weigher, (_, part), budget| dense::decode((&model.table, part), weigher, false, budget),
            cx.budget,
        )?;
        let Some(runs) = Option::<Vec<_>>::from_iter(runs) else { return Ok(None) };
        let mut states = vec![0; self.0.looks()];
        stages
            .looks()
            .zip(runs.iter().flat_map(|it| &it.at_looks))
            .for_each(|(look, &state)| states[look as usize] = state);
        let names = StateNames::numbering(
            &Named(model, Expectations::default()),
            &mut states,
            |state| state,
            cx.budget,
        )?;
        Ok(Some(History { log_probability: runs.iter().map(|it| it.ln).sum(), states, names, run: None }))
    }

    fn fit(&self, cx: &Context) -> Result<Outcome> {
        let Some(both @ (_, stages)) = &self.tabulate(cx.budget)? else { return Ok(Outcome::Fit(None)) };
        let model = &Tabulated::new(&self.0, true, cx.budget)?;
        if let Some(site) = &model.opaque {
            let help = "a row's values and the fitted constants may be used in arithmetic, in comparisons, in `if` and as indexes";
            return Err(site.error_with("a fit cannot take the derivative through this", help));
        }
        match fit(model, stages, cx.tactics, cx.budget)? {
            Some(outcome) => Ok(outcome),
            // The plain evaluator tells of any fault.
            None if self.smooth(both, 1, cx.budget)?.is_err() => Ok(Outcome::Fit(None)),
            None => Err(Error::new("the likelihood has no slope at the start")
                .help("start from other values; if rows lie where a density ends, as 0 does under `gamma`, give that value a chance of its own")
                .within("fit")
                .in_rules()),
        }
    }
}

impl LogAnalysis for Analysis {
    fn check(&self, ask: Ask) -> Result<()> {
        match (ask, self.obstacle()) {
            (Ask::Fit, _) if self.0.unknowns.is_empty() => {
                Err(Error::new("the rules name no constant to fit")
                    .help(r#"add some, as in `fit: { "mean": "real", "sd": "positive", "flip": "chance" }`"#))
            }
            (Ask::Fit | Ask::Probabilities | Ask::Likeliest, _) | (_, None) => Ok(()),
            (_, Some(obstacle)) => Err(Error::new(format_args!(
                "the engine cannot list, rank, count or rule out the runs of {obstacle}"
            ))
            .help("ask `Probabilities`, `Likeliest` or `Fit`")),
        }
    }

    fn is_plain(&self) -> bool {
        self.obstacle().is_none()
    }

    fn answer(&self, ask: Ask, cx: &Context) -> Result<Option<Outcome>> {
        // The space evaluates a chance that uses other columns anew for each state and row.
        let states = self
            .0
            .scope
            .variables()
            .iter()
            .map(|it| (it.last_code() as f64 + 1.0).powf(it.slots.len() as f64))
            .product::<f64>();
        let has_short_gaps = |log: &Log| log.moves() as f64 <= FEW * log.rows() as f64;
        let is_cheap = states <= FEW && self.0.evidence.log().is_some_and(has_short_gaps) && !cx.listening();
        Ok(Some(match ask {
            Ask::Fit => self.fit(cx)?,
            Ask::Probabilities if !self.is_plain() || cx.ahead > 0 || is_cheap && self.0.uses_columns() => {
                Outcome::Probabilities(self.probabilities(cx)?.map(Box::new))
            }
            Ask::Probabilities if is_cheap && self.0.looks() >= cx.budget.params().hmm_striped_stages => {
                // A fault may lie in a state that the log rules out.
                let posterior = unless_faulty(self.probabilities(cx))?;
                return Ok(posterior.map(|it| Outcome::Probabilities(it.map(Box::new))));
            }
            Ask::Likeliest if !self.is_plain() => {
                cx.ranks.map_or(Ok(()), |_| {
                    self.check(Ask::Candidates).map_err(|it| it.help("leave out `best`"))
                })?;
                Outcome::Likeliest { histories: Vec::from_iter(self.likeliest(cx)?), ranked: false }
            }
            _ => return Ok(None),
        }))
    }

    fn first_break(&self, budget: &Budget) -> Result<Option<usize>> {
        self.tabulate(budget)?
            .map_or(Ok(Some(0)), |both| Ok(self.smooth(&both, 1, budget)?.err().map(|it| it as usize)))
    }

    fn sequence(&self, look: usize) -> Option<&str> {
        let log = self.0.evidence.log()?;
        log.sequences().get(log.sequence(look)).map(String::as_str)
    }

    fn follower(&self, name: &str, ahead: u64, budget: &Budget) -> Result<Box<dyn Follow>> {
        let model = Tabulated::new(&self.0, false, budget)?;
        if model.states.is_empty() {
            return Err(Error::new("there is no start state"));
        }
        Ok(Box::new(Follower::new(name, model, ahead)))
    }
}

/// A table's states, as an answer names them.
struct Named<'a>(&'a Tabulated, Expectations<'a>);

impl Names for Named<'_> {
    fn steps(&self) -> usize {
        self.0.checked.looks()
    }

    fn states(&self, _: usize) -> usize {
        self.0.states.len()
    }

    fn name(&self, _: usize, state: usize) -> String {
        self.0.names[state].clone()
    }
}

impl Witnessed for Named<'_> {
    fn contrast(&mut self, look: usize, node: u32, budget: &Budget) -> Result<Contrast> {
        contrast(&self.0.checked, (look, &self.0.states[node as usize]), &mut self.1, budget)
    }
}
