//! A whole explanation, its first steps, or a hint.

use foldhash::HashMap;

use super::deducer::{Deducer, Progress};
use super::graph::ConstraintGraph;
use super::pencil::by_variable;
use super::teller::Teller;
use crate::answer::phrasebook::Phrasebook;
use crate::answer::walkthrough::{Course, Ending, Grade, Inference, Request};
use crate::base::{Budget, Result};
use crate::network::model::{Literal, Network};
use crate::network::search::Solver;

/// Once the steps asked for are there, finding out whether they are the last may take this much.
const WORK_FOR_ENDING: u64 = 50_000_000;
const BYTES_PER_REMOVAL: usize = 600;

/// A deducer, and a teller that keeps up with it.
struct Guide<'a> {
    graph: &'a ConstraintGraph,
    deducer: Deducer<'a>,
    teller: Teller<'a>,
    ending: Option<Ending>,
}

impl Guide<'_> {
    fn step(&mut self) -> Result<Option<Inference>> {
        loop {
            if let Some(step) = self.teller.step(&self.deducer)? {
                return Ok(Some(step));
            } else if self.teller.told.left.iter().any(|it| it.is_empty()) {
                self.ending = Some(Ending::NoSolution);
                return Ok(None);
            } else if self.ending.is_some() {
                return Ok(self.teller.remaining_clues());
            }
            let grade = Grade::of(self.deducer.level);
            match self.deducer.advance(Grade::Hard)? {
                Progress::Taken => {
                    let (number, lead) =
                        (self.deducer.leads.len(), &self.deducer.leads[self.deducer.leads.len() - 1]);
                    // The lead that raises the grade is told too, so that some step shows that grade.
                    if lead.places && lead.removes.iter().any(|it| !self.graph.is_helper[it.variable])
                        || Grade::of(lead.score) > grade
                    {
                        // A variable that it settles may have had marks that are yet to be told.
                        let settled = by_variable(&lead.removes).map(|own| own[0].variable).filter(|&it| {
                            self.deducer.notes.placed[it] == Some(number) && !self.graph.is_helper[it]
                        });
                        let mut earlier = self.teller.untold(settled, &self.deducer.notes);
                        earlier.retain(|it| lead.removes.binary_search(it).is_err());
                        self.teller.tell(number);
                        self.teller.tell_causes(&earlier, number, &self.deducer.notes);
                    }
                }
                Progress::Ended(ending) => {
                    self.ending = Some(ending);
                    self.teller.tell_causes(&self.untold(), usize::MAX, &self.deducer.notes);
                }
                Progress::Stuck => return Ok(None),
            }
        }
    }

    fn untold(&self) -> Vec<crate::answer::walkthrough::Candidate> {
        let is_wanted = |&variable: &usize| {
            self.deducer.emptied.map_or(!self.graph.is_helper[variable], |it| it == variable)
        };
        self.teller.untold((0..self.graph.readers.len()).filter(is_wanted), &self.deducer.notes)
    }

    /// How it ends, if there is no further step, as far as a brief search tells.
    fn ending_now(&mut self, budget: &Budget) -> Option<Ending> {
        if self.teller.told.left.iter().any(|it| it.is_empty()) {
            return Some(Ending::NoSolution);
        }
        let is_all_told = self.untold().is_empty()
            && self.teller.remaining_clues().is_none()
            && self.deducer.emptied.is_none();
        is_all_told
            .then(|| self.deducer.ending(&budget.for_extras().capped(WORK_FOR_ENDING)).ok())
            .flatten()
            .flatten()
    }
}

impl Network {
    /// `entries` are a player's: each a variable's number and a value. They count as clues.
    pub(in crate::network) fn course(
        &self,
        (request, words): (&Request, &Phrasebook),
        entries: &[(usize, i64)],
        budget: &Budget,
    ) -> Result<Course> {
        let mut course = Course::default();
        match self.teach((request, words), entries, budget, &mut course) {
            Err(error) if !error.is_limit() => Err(error),
            taught => Ok(Course { limit: taught.err(), ..course }),
        }
    }

    fn teach(
        &self,
        (request, words): (&Request, &Phrasebook),
        entries: &[(usize, i64)],
        budget: &Budget,
        course: &mut Course,
    ) -> Result<()> {
        budget.reserve(self.footprint())?;
        let mut network = self.without_cost().into_owned();
        for &(number, value) in entries {
            let variable = &self.variables[number];
            let (name, label) = (format!("the entry at {}", variable.name), variable.label(value));
            let (entry, has) =
                (network.constraint(name, format!("it is {label}")), variable.var.equals(value));
            network.when(Literal::TRUE).clause([has]);
            network.as_clue(entry);
        }
        course.mistakes = self.mistakes((&network, words), entries, budget)?;

        let graph = &ConstraintGraph::new(network, words, budget)?;
        let mut guide = Guide {
            graph,
            deducer: Deducer::new(graph, budget)?,
            teller: Teller::new(graph, budget),
            ending: None,
        };
        let open = Vec::from_iter(
            (0..self.variables.len())
                .map(|it| guide.deducer.notes.pencil.is_open(it) && !graph.is_helper[it]),
        );
        let (mut told, mut settled) = (0, None);
        while settled.is_none()
            && request.steps.is_none_or(|most| course.steps.len() < most)
            && let Some(step) = guide.step()?
        {
            settled = by_variable(&step.removes)
                .map(|own| own[0].variable)
                .find(|&it| request.hint && open[it] && !guide.teller.told.is_open(it));
            // Each is also spelt out as text and as JSON.
            budget.reserve(BYTES_PER_REMOVAL * (told + step.given.len() + step.removes.len()))?;
            told += step.given.len() + step.removes.len();
            course.steps.push(step);
            budget.reached(course.steps.len(), "step");
        }
        let taken = course.steps.len();
        settled.inspect(|&variable| keep_grounds_of(variable, &mut course.steps));
        let ending = if settled.is_some() || request.steps == Some(taken) {
            guide.ending_now(budget)
        } else {
            guide.ending
        };
        course.ending = ending.filter(|&ending| course.steps.len() == taken || ending == Ending::NoSolution);
        if request.hint && course.ending == Some(Ending::OneSolution) && !open.contains(&true) {
            course.steps.clear();
        }
        Ok(())
    }

    /// What makes a case impossible that has a solution without the entries.
    fn mistakes(
        &self,
        (with_entries, words): (&Self, &Phrasebook),
        entries: &[(usize, i64)],
        budget: &Budget,
    ) -> Result<Vec<String>> {
        if entries.is_empty() || Solver::new(with_entries, budget)?.solve(&[], budget)? {
            return Ok(Vec::new());
        }
        let (values, Some(_)) = self.candidates(budget)? else { return Ok(Vec::new()) };
        let wrong = entries.iter().filter(|(number, value)| !values[*number].contains(value));
        let told = Vec::from_iter(wrong.map(|&(number, value)| {
            let variable = &self.variables[number];
            format!("{} is not {} in any solution", words.spoken(&variable.name), variable.label(value))
        }));
        Ok(if told.is_empty() {
            vec!["each entry is in some solution, but no solution has them all".into()]
        } else {
            told
        })
    }

    /// The grade that an explanation has, or `None` if it is above `hardest`. It is much quicker than the steps.
    pub(crate) fn grade(
        &self,
        hardest: Grade,
        helpers: &Phrasebook,
        budget: &Budget,
    ) -> Result<Option<Grade>> {
        budget.reserve(self.footprint())?;
        let graph = &ConstraintGraph::new(self.without_cost().into_owned(), helpers, budget)?;
        let mut deducer = Deducer::new(graph, budget)?;
        loop {
            match deducer.advance(hardest.min(Grade::Medium))? {
                Progress::Taken => {}
                Progress::Ended(_) => return Ok(Some(Grade::of(deducer.level))),
                Progress::Stuck => return Ok((hardest == Grade::Hard).then_some(hardest)),
            }
        }
    }

    /// Roughly the bytes of a copy and its constraint graph.
    fn footprint(&self) -> usize {
        300 * (self.variables.len() + self.formula.statements.len() + self.constraints.len())
    }
}

/// Keeps the steps that remove a value of this variable, and those that they rest on.
fn keep_grounds_of(variable: usize, steps: &mut Vec<Inference>) {
    let authors = HashMap::from_iter(
        steps.iter().enumerate().flat_map(|(number, step)| step.removes.iter().map(move |&it| (it, number))),
    );
    let mut is_needed =
        Vec::from_iter(steps.iter().map(|step| step.removes.iter().any(|it| it.variable == variable)));
    for (number, step) in steps.iter().enumerate().rev() {
        if is_needed[number] {
            step.given.iter().for_each(|it| is_needed[authors[it]] = true);
        }
    }
    let mut is_needed = is_needed.into_iter();
    steps.retain(|_| is_needed.next() == Some(true));
}
