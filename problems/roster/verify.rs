//! Checks a roster straight from the rules, with nothing of the solver.

use engine::{Budget, Error, Result};

use super::case::{Block, Case, OFF, WEEKDAYS};

pub fn verify(case: &Case, rows: &[Vec<String>], budget: &Budget) -> Result<()> {
    if rows.len() != case.employees {
        return Err(Error::new(format_args!(
            "{} rows are given for {} employees",
            rows.len(),
            case.employees
        )));
    }
    if let Some(week) = rows.iter().position(|row| row.len() != WEEKDAYS.len()) {
        return Err(Error::new(format_args!("week {} has {} days", week + 1, rows[week].len())));
    }
    let days: Vec<&str> = rows.iter().flatten().map(String::as_str).collect();
    days.iter().try_for_each(|day| case.symbol(day).map(drop))?;

    for shift in &case.shifts {
        budget.tick(days.len())?;
        let name = &shift.name;
        for (weekday, &wanted) in shift.demand.iter().enumerate() {
            let found = rows.iter().filter(|row| row[weekday] == *name).count();
            if found != wanted {
                let weekday = WEEKDAYS[weekday];
                return Err(Error::new(format_args!(
                    "{found} work {name} on {weekday}, but the demand is {wanted}"
                )));
            }
        }
        check_blocks(&days, &format!("block of {name}"), &shift.block, |day| day == name)?;
    }
    check_blocks(&days, "work block", &case.work_block, |day| day != OFF)?;
    check_blocks(&days, "off block", &case.off_block, |day| day == OFF)?;

    for sequence in &case.forbidden {
        budget.tick(days.len())?;
        let occurs =
            |&start: &usize| (start..).zip(sequence.iter()).all(|(day, name)| days[day % days.len()] == name);
        if let Some(start) = (0..days.len()).find(occurs) {
            return Err(Error::new(format_args!(
                "the forbidden {} begins on {}",
                sequence.join(" then "),
                date(start)
            )));
        }
    }
    Ok(())
}

fn check_blocks(days: &[&str], what: &str, block: &Block, belongs: impl Fn(&str) -> bool) -> Result<()> {
    let inside = |day: usize| belongs(days[day % days.len()]);
    let mut starts: Vec<_> =
        (0..days.len()).filter(|&day| inside(day) && !inside(day + days.len() - 1)).collect();
    if starts.is_empty() && inside(0) {
        starts.push(0);
    }
    for start in starts {
        let length = (start..start + days.len()).take_while(|&day| inside(day)).count();
        if !block.lengths().contains(&length) {
            let (date, (least, most)) = (date(start), block.lengths().into_inner());
            return Err(Error::new(format_args!(
                "the {what} from {date} has length {length}, not {least} to {most}"
            )));
        }
    }
    Ok(())
}

fn date(day: usize) -> String {
    format!("{} of week {}", WEEKDAYS[day % WEEKDAYS.len()], day / WEEKDAYS.len() + 1)
}
