//! Numbers as people read them, the same in messages and reports.

/// Digits in groups of three, or a power of ten once there are more than fifteen.
pub fn count(digits: impl ToString) -> String {
    let digits = digits.to_string();
    if digits.len() > 15 {
        let leading: f64 = format!("{}.{}", &digits[..1], &digits[1..15]).parse().unwrap_or(0.0);
        return format!("about {leading:.2} × 10^{}", digits.len() - 1);
    }
    let group = |(place, digit): (usize, char)| {
        (place > 0 && (digits.len() - place).is_multiple_of(3)).then_some(',').into_iter().chain([digit])
    };
    digits.chars().enumerate().flat_map(group).collect()
}

/// A count with its noun, which takes an `s` in the plural.
pub fn counted(number: impl ToString, noun: &str) -> String {
    let number = count(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A measured share. It reads 0% or 100% only if it is exactly so, with as many decimals as that takes.
pub fn percent(share: f64) -> String {
    let is_honest = |text: &String| text.parse().is_ok_and(|shown: f64| shown != 0.0 && shown != 100.0);
    match share {
        0.0 => "0%".into(),
        1.0 => "100%".into(),
        _ => match (1..=6).map(|decimals| format!("{:.decimals$}", 100.0 * share)).find(is_honest) {
            Some(text) => text + "%",
            None if share > 0.5 => ">99.999999%".into(),
            None => format!("{:.1e}%", 100.0 * share),
        },
    }
}

/// A share that someone chose, such as a confidence level, without trailing zeros.
pub fn level(share: f64) -> String {
    format!("{}%", format!("{:.9e}", 100.0 * share).parse::<f64>().unwrap_or(100.0 * share))
}

/// `a`, `a and b`, or `a, b and c`.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// Row numbers as people count them, from 1 below the header.
pub fn row_numbers(rows: &[usize]) -> String {
    let shown: Vec<String> = rows.iter().take(20).map(|row| (row + 1).to_string()).collect();
    format!(
        "row{} {}{}",
        if rows.len() == 1 { "" } else { "s" },
        shown.join(", "),
        if rows.len() > shown.len() { ", …" } else { "" }
    )
}

/// To three significant digits, in a unit that suits it.
pub fn duration(seconds: f64) -> String {
    let units = [(172_800.0, 86_400.0, "days"), (7200.0, 3600.0, "h"), (120.0, 60.0, "min"), (1.0, 1.0, "s")];
    let (_, size, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((0.0, 1e-3, "ms"));
    format!("{} {unit}", significant(seconds / size))
}

/// To three significant digits.
pub fn significant(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

/// A spreadsheet would take a cell that starts so for a formula.
pub fn as_spreadsheet_text(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.into() }
}

/// A program's own words, fit for one cell of a table.
pub fn excerpt(line: &str) -> String {
    line.trim().chars().take(200).map(|character| if character.is_control() { ' ' } else { character }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_turns_nearly_all_into_all() {
        let shown = [0.0, 1e-12, 0.0002, 0.325, 0.99996, 1.0 - 1e-12, 1.0].map(percent);
        assert_eq!(shown, ["0%", "1.0e-10%", "0.02%", "32.5%", "99.996%", ">99.999999%", "100%"]);
    }

    #[test]
    fn counts_are_grouped() {
        assert_eq!([count(999), count(26256), count(1u128 << 100)], ["999", "26,256", "about 1.27 × 10^30"]);
        assert_eq!([level(0.07), level(0.999)], ["7%", "99.9%"]);
    }
}
