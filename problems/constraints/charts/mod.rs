//! Pictures of plans: tasks along time, routes on a map, and tables with their headings.

mod gantt;
mod ink;
mod map;
mod roster;

use engine::lang::{Checker, Datum, Expr, Field, Node, Scope};
use engine::{Figure, Result};

use gantt::Gantt;
pub use gantt::GanttRules;
use map::Map;
pub use map::MapRules;
pub use roster::Roster;

/// The charts that a `show` asks for, parsed or checked.
pub struct Charts<T> {
    gantt: Option<Gantt<T>>,
    map: Option<Map<T>>,
}

impl<T> Default for Charts<T> {
    fn default() -> Self {
        Self { gantt: None, map: None }
    }
}

impl<T> Charts<T> {
    pub fn is_empty(&self) -> bool {
        self.gantt.is_none() && self.map.is_none()
    }
}

impl Charts<Node> {
    pub fn parse(gantt: Option<GanttRules>, map: Option<MapRules>, show: &Field) -> Result<Self> {
        let gantt = gantt.map(|it| it.parse(&show.inner("gantt"))).transpose()?;
        Ok(Self { gantt, map: map.map(|it| it.parse(&show.inner("map"))).transpose()? })
    }

    pub fn check(&self, checker: &mut Checker) -> Result<Charts<Expr>> {
        let gantt = self.gantt.as_ref().map(|it| it.check(checker)).transpose()?;
        Ok(Charts { gantt, map: self.map.as_ref().map(|it| it.check(checker)).transpose()? })
    }
}

impl Charts<Expr> {
    pub fn figures(&self, scope: &Scope, state: &[Datum]) -> Vec<Figure> {
        let gantt = self.gantt.iter().map(|it| it.figure(scope, state));
        gantt.chain(self.map.iter().map(|it| it.figure(scope, state))).collect()
    }
}
