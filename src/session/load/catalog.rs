//! What a registry says of its problems.

use super::spec::Spec;
use crate::answer::ask::{self, Ask};
use crate::base::guard::guarded;
use crate::base::{Budget, Result};
use crate::input::Framing;
use crate::plugin::Registry;
use crate::session::run::options::Options;

impl Registry {
    pub(crate) fn list(&self) -> String {
        let width = self.plugins().map(|plugin| plugin.name().len()).max().unwrap_or(0);
        let summary = |about: &'static str| about.trim().lines().next().unwrap_or_default();
        self.plugins()
            .map(|plugin| format!("{:width$}  {}\n", plugin.name(), summary(plugin.about())))
            .collect()
    }

    pub(crate) fn describe(&self, problem: &str) -> Result<String> {
        let plugin = self.find(problem)?;
        let (example, mut questions) = (Spec::parse(self, plugin.example())?, Vec::new());
        example.cases(&Options::default())?.for_each(|case| {
            let budget = &Budget::default();
            let solver = guarded(|| case.model(budget))?.0;
            for &name in solver.questions() {
                if !questions.contains(&name) && Ask::named(name).is_some_and(|ask| solver.check(ask).is_ok())
                {
                    questions.push(name);
                }
            }
            Ok(())
        })?;
        Ok(format!(
            "{}: {}\n\nQuestions for cases like the example's: {}\nNative format, for `input` and --input: {}\n\nExample:\n{}\n",
            plugin.name(),
            plugin.about().trim(),
            ask::describe(&questions),
            if plugin.framing() == Framing::None { "no" } else { "yes" },
            plugin.example().trim_end(),
        ))
    }
}
