//! Colours a map so that neighbours differ. Replace it with your own problem.

use engine::{Budget, Error, Model, Network, Problem, Result};
use serde::Deserialize;

pub struct Coloring;

/// One of a spec's `cases`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    pub colors: Vec<String>,
    pub regions: Vec<String>,
    pub borders: Vec<(String, String)>,
}

impl Map {
    fn region(&self, name: &str) -> Result<usize> {
        let unknown = || Error::new(format_args!("there is no region `{name}`"));
        let found = self.regions.iter().position(|region| region == name);
        found.ok_or_else(|| unknown().suggest(name, &self.regions))
    }
}

impl Problem for Coloring {
    const NAME: &str = "{{name}}";
    const ABOUT: &str = "Colours a map so that neighbours differ.

A case has `colors`, `regions`, and `borders` between pairs of regions.";
    const EXAMPLE: &str = include_str!("../specs/example.ron");

    type Rules = ();
    type Case = Map;

    fn new((): ()) -> Result<Self> {
        Ok(Self)
    }

    fn model<'a>(&'a self, map: &'a Map, _: &'a Budget) -> Result<Model<'a>> {
        let mut network = Network::new();
        for region in &map.regions {
            network.variable(region, &map.colors);
        }
        for (index, (a, b)) in map.borders.iter().enumerate() {
            // `within` lets the engine point at the border's line and column in the spec.
            let placed = |error: Error| error.within(index).within("borders");
            let pair = [
                map.region(a).map_err(placed)?,
                map.region(b).map_err(placed)?,
            ];
            // `why` cites a constraint by its name.
            network.all_different(format!("{a} borders {b}"), pair);
        }
        Model::network(network)
    }
}
