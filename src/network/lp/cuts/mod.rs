//! Cuts: rows that every solution meets, and the present optimum does not. All are derived in integers, from the
//! bounds at the root.

mod cliques;
mod rounding;
mod subtours;

use cliques::Implications;

use super::program::{Circuit, Row};
use super::tableau::Tableau;
use crate::base::{Budget, Result};
use crate::network::kernel::Kernel;

/// Of two cuts whose directions have a larger cosine, only the deeper is taken.
const MOST_PARALLEL: f64 = 0.9;
const LEAST_EFFICACY: f64 = 1e-4;

pub(super) struct Separator {
    circuits: Vec<Circuit>,
    implications: Implications,
}

impl Separator {
    pub fn new(circuits: Vec<Circuit>) -> Self {
        Self { circuits, implications: Implications::default() }
    }

    pub fn at_node(&self, tableau: &mut Tableau) -> Vec<Row> {
        self.circuits.iter().flat_map(|circuit| subtours::separate(circuit, 2, tableau)).collect()
    }

    /// It probes, and so may leave the kernel more to propagate.
    pub fn at_root(
        &mut self,
        tableau: &mut Tableau,
        kernel: &mut Kernel,
        budget: &Budget,
    ) -> Result<Vec<Row>> {
        let subtours = |circuit: &Circuit| subtours::separate(circuit, 30, tableau);
        let mut sparse = Vec::from_iter(self.circuits.iter().flat_map(subtours));
        if sparse.len() > 2 {
            return Ok(sparse);
        }
        sparse.extend(self.implications.separate(tableau, kernel, budget)?);
        let rounded = rounding::separate(tableau, budget)?;
        let most = budget.params().lp_cuts_at_once;
        let mut cuts = select(sparse, 4 * most, tableau);
        cuts.extend(select(rounded, most, tableau));
        Ok(cuts)
    }
}

/// The deepest cuts that point in different directions, up to a number of cuts and of terms.
fn select(cuts: Vec<Row>, most: usize, tableau: &mut Tableau) -> Vec<Row> {
    let rated = |cut: Row| Some((cut.efficacy(&tableau.values).filter(|&it| it > LEAST_EFFICACY)?, cut));
    let mut cuts = Vec::from_iter(cuts.into_iter().filter_map(rated));
    cuts.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut chosen, mut direction) = (Vec::<(f64, Row)>::new(), vec![0.0; tableau.values.len()]);
    let (mut terms, most_terms) = (0, 2000 + 2 * direction.len() + 50 * most);
    for (_, cut) in cuts.into_iter().take(4 * most) {
        let length = cut.terms.iter().map(|it| (it.1 as f64).powi(2)).sum::<f64>().sqrt();
        cut.terms.iter().for_each(|it| direction[it.0 as usize] = it.1 as f64 / length);
        let is_new =
            chosen.iter().all(|(length, other)| other.value(&direction).abs() <= MOST_PARALLEL * length);
        cut.terms.iter().for_each(|it| direction[it.0 as usize] = 0.0);
        tableau.sum.work += terms + 5 * cut.terms.len();
        if is_new && chosen.len() < most && terms + cut.terms.len() <= most_terms {
            terms += cut.terms.len();
            chosen.push((length, cut));
        }
    }
    chosen.into_iter().map(|it| it.1).collect()
}
