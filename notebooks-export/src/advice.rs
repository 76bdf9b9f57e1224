//! Advice on a strength, in words and as one page.

use tway_experiments::advice::{Advice, Choice, Goal, Question, Stakes, Uncertainty};
use tway_formats::words::{count, counted, level, list, percent};

use crate::Table;
use crate::page::Page;
use crate::plot::{self, Line, LinePanel, Unit};

fn name(choice: &Choice) -> String {
    match (choice.strength, choice.topped_up) {
        (strength, false) => format!("a {strength}-way suite"),
        (0, true) => "part of a 1-way suite".into(),
        (strength, true) => format!("a {strength}-way suite topped up toward {}-way", strength + 1),
    }
}

fn short_name(choice: &Choice) -> String {
    format!("{}{}", choice.strength, if choice.topped_up { "+" } else { "" })
}

fn span(choice: &Choice) -> String {
    let interval = choice.detection.interval();
    format!("{} to {}", percent(interval.low), percent(interval.high))
}

fn has_confidence(advice: &Advice) -> bool {
    matches!(advice.table[0].detection.uncertainty, Uncertainty::Confidence(_))
}

fn span_heading(advice: &Advice, question: &Question) -> String {
    if has_confidence(advice) { format!("{} interval", level(question.confidence)) } else { "Across profiles".into() }
}

/// Every suite considered, smallest strength first, with its place in the table of complete ones.
fn choices(advice: &Advice) -> Vec<(Option<usize>, &Choice)> {
    let mut all: Vec<_> = advice.table.iter().enumerate().map(|(index, choice)| (Some(index), choice)).collect();
    all.extend(advice.top_up.iter().map(|choice| (None, choice)));
    all.sort_by_key(|(_, choice)| (choice.strength, choice.topped_up));
    all
}

pub fn recommendation(advice: &Advice, question: &Question, stakes: Option<Stakes>) -> String {
    let Some(choice) = advice.recommended() else {
        let best = &advice.table[advice.table.len() - 1];
        let (most, rows) = (percent(best.detection.bound), counted(best.suite.len(), "row"));
        return match question.goal {
            Goal::Target(target) => {
                format!(
                    "No strength can be shown to find {} of the faults: the lower bound for {} of {rows} is {most}.",
                    level(target),
                    name(best)
                )
            }
            Goal::Budget(budget) => format!("No suite of at most {} could be made.", counted(budget, "row")),
        };
    };
    let why = match question.goal {
        Goal::Target(target) => format!("the cheapest that meets the target of {}", level(target)),
        Goal::Budget(budget) => format!("within the budget of {}", count(budget)),
    };
    let doubt = if has_confidence(advice) {
        format!("{} interval", level(question.confidence))
    } else {
        "across profiles:".into()
    };
    let (rows, expected) = (counted(choice.suite.len(), "row"), choice.detection.expected);
    let mut text = format!(
        "Use {}: {rows}, {why}. It is expected to find {} of the faults ({doubt} {}).",
        name(choice),
        percent(expected),
        span(choice)
    );
    if let Some(stakes) = stakes {
        text += &format!(
            " It takes {:.1} hours. Of {} faults, {:.2} would escape on average, and the chance of finding all is {}; at the low end, {:.2} and {}.",
            stakes.hours(choice.suite.len()),
            stakes.faults,
            stakes.escaping(expected),
            percent(stakes.chance_of_finding_all(expected)),
            stakes.escaping(choice.detection.interval().low),
            percent(stakes.chance_of_finding_all(choice.detection.interval().low)),
        );
    }
    text
}

pub fn table(advice: &Advice, question: &Question, stakes: Option<Stakes>) -> Table {
    let span_heading = span_heading(advice, question);
    let mut table = Table::new([
        "t",
        "Rows",
        "Faults found",
        &span_heading,
        "Points per extra row",
        "Random rows as good",
        "Hours",
        "Faults escaping",
        "Chance of all",
    ]);
    for (index, choice) in choices(advice) {
        let (rows, detection) = (choice.suite.len(), &choice.detection);
        let staked = |text: &dyn Fn(Stakes) -> String| stakes.map(text).unwrap_or_default();
        table.push([
            short_name(choice),
            count(rows),
            percent(detection.expected),
            span(choice),
            index
                .and_then(|index| advice.gain_per_row(index))
                .map(|gain| significant(100.0 * gain))
                .unwrap_or_default(),
            detection.random_rows.map(count).unwrap_or_default(),
            staked(&|stakes| format!("{:.1}", stakes.hours(rows))),
            staked(&|stakes| {
                format!("{:.2} ({:.2})", stakes.escaping(detection.expected), stakes.escaping(detection.interval().low))
            }),
            staked(&|stakes| {
                let [expected, low] = [detection.expected, detection.interval().low]
                    .map(|found| percent(stakes.chance_of_finding_all(found)));
                format!("{expected} ({low})")
            }),
        ]);
        if advice.recommended().is_some_and(|best| std::ptr::eq(best, choice)) {
            (0..9).for_each(|column| table.stress(column));
        }
    }
    table
}

/// To two significant digits.
fn significant(value: f64) -> String {
    format!("{value:.1e}").parse::<f64>().unwrap_or(value).to_string()
}

/// What the figures rest on.
pub fn assumptions(advice: &Advice, question: &Question, stakes: Option<Stakes>) -> Vec<String> {
    let mut notes = vec![match &question.profile {
        None => "No profile was chosen, so each suite is judged by the bundled profile that it does worst on. No confidence is claimed.".into(),
        Some(profile) => match &profile.counts {
            Some(counts) => format!("The profile “{}” rests on {}, and the interval includes that uncertainty.", profile.name, counted(counts.iter().sum::<u64>(), "fault")),
            None => format!("The number of faults behind the profile “{}” is not known, so no confidence is claimed. The range is over all the bundled profiles.", profile.name),
        },
    }];
    if let (Goal::Target(target), Some(choice), false) = (question.goal, advice.recommended(), has_confidence(advice)) {
        match advice.table.iter().find(|other| other.detection.interval().low >= target) {
            Some(safe) if safe.strength > choice.strength => notes.push(format!(
                "To meet the target under every profile, use {} of {}.",
                name(safe),
                counted(safe.suite.len(), "row")
            )),
            Some(_) => {}
            None => notes.push("No strength here meets the target under every profile.".into()),
        }
    }
    notes.push("A fault is taken to be one feasible combination of values, any as likely as another, that shows whenever it is run.".into());
    let sampled: std::collections::BTreeSet<usize> =
        choices(advice).iter().flat_map(|(_, choice)| choice.detection.sampled.iter().copied()).collect();
    if !sampled.is_empty() {
        notes.push(format!(
            "Some coverage at strength {} is estimated from a sample of tuples, and the bounds are widened for that.",
            list(sampled)
        ));
    }
    notes.push("The number of random rows is an estimate, for uniform rows without repeats.".into());
    notes.extend(
        stakes.map(|_| "The number of faults is taken to follow a Poisson distribution with the given mean. Figures in brackets are for the low end of the faults found.".into()),
    );
    notes.extend(advice.cut_short.iter().map(|why| format!("The table ends early: {why}.")));
    notes
}

pub fn html(model: &str, advice: &Advice, question: &Question, stakes: Option<Stakes>) -> String {
    let mut page = Page::new(format!("How much testing is enough for {model}?"));
    page.paragraph(recommendation(advice, question, stakes));
    page.table(table(advice, question, stakes));
    page.note("Each row is one test. A t-way suite tries every allowed combination of values of every t parameters.");
    let choices = choices(advice);
    let point = |choice: &Choice| (choice.suite.len() as f64, choice.detection.expected);
    let suites = Line {
        series: 0,
        points: choices.iter().map(|(_, choice)| point(choice)).collect(),
        marked: true,
        bars: choices.iter().map(|(_, choice)| choice.detection.interval()).collect(),
    };
    let random =
        choices.iter().filter_map(|(_, choice)| Some((choice.detection.random_rows?, choice.detection.expected)));
    let panel = LinePanel {
        title: "Faults expected to be found".into(),
        x_title: "Tests",
        x_unit: Unit::Count,
        y_unit: Unit::Share,
        is_stepped: false,
        labels: choices.iter().map(|(_, choice)| (format!("t = {}", short_name(choice)), point(choice))).collect(),
        lines: vec![Line { series: 1, points: random.collect(), marked: true, bars: Vec::new() }, suites],
    };
    let series = ["t-way suites", "random tests that find as much"].map(String::from);
    page.figure(plot::lines(&series, vec![panel]), format!("Bars: {}.", span_heading(advice, question).to_lowercase()));
    page.note(assumptions(advice, question, stakes).join(" "));
    page.html()
}
