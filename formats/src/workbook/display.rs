//! The text that a cell shows.

use std::collections::HashMap;

use calamine::{Data, ExcelDateTime, Style};
use ssfmt::{FormatOptions, NumberFormat};

/// Excel's own limit on the code of a number format.
const MAX_CODE_LENGTH: usize = 255;

/// A workbook's number formats, by the number of their style.
pub(super) struct Formats {
    codes: Vec<Option<String>>,
    parsed: HashMap<usize, Option<NumberFormat>>,
    options: FormatOptions,
}

impl Formats {
    pub fn new(styles: &[Style]) -> Self {
        let code = |style: &Style| Some(style.number_format.as_ref()?.format_code.clone());
        let is_special =
            |code: &String| !code.eq_ignore_ascii_case("General") && code.chars().count() <= MAX_CODE_LENGTH;
        let codes = styles.iter().map(|style| code(style).filter(is_special)).collect();
        Self { codes, parsed: HashMap::new(), options: FormatOptions::default() }
    }

    /// What the cell shows, and its plain number if that is something else.
    pub fn show(&mut self, cell: Data, style: usize) -> (String, Option<String>) {
        let number = match cell {
            Data::Float(number) => significant(number),
            Data::Int(number) => number as f64,
            Data::DateTime(moment) => return (iso_8601(moment), None),
            other => return (other.to_string(), None),
        };
        let plain = number.to_string();
        let parse = || NumberFormat::parse(self.codes.get(style)?.as_ref()?).ok();
        let Some(format) = self.parsed.entry(style).or_insert_with(parse) else { return (plain, None) };
        let formatted = format.format(number, &self.options).trim().to_owned();
        let amount = if format.is_percentage() { significant(100.0 * number) } else { number };
        // Rounding for display would make one value of two, and test another than the one that was typed.
        let shown = match keeps_every_digit(&formatted, amount) {
            true => formatted,
            false if format.is_percentage() => format!("{amount}%"),
            false => return (plain, None),
        };
        let plain = Some(plain).filter(|plain| *plain != shown);
        (shown, plain)
    }
}

/// A spreadsheet keeps 15 digits, so that 0.1 + 0.2 shows as 0.3.
fn significant(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}

fn keeps_every_digit(formatted: &str, number: f64) -> bool {
    let digits: String =
        formatted.chars().filter(|&character| character.is_ascii_digit() || character == '.').collect();
    let has_sign = number >= 0.0 || formatted.contains(['-', '(']);
    formatted.parse() == Ok(number) || has_sign && digits.trim_end_matches('.').parse() == Ok(number.abs())
}

/// A date is stored as a count of days. How it shows depends on the reader's country, so it is given as in ISO 8601.
fn iso_8601(moment: ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let fraction = if milli > 0 { format!(".{milli:03}") } else { String::new() };
    let rest = format!("{minute:02}:{second:02}{fraction}");
    match moment.as_f64() {
        days if days < 1.0 || moment.is_duration() => format!("{:02}:{rest}", (24.0 * days.trunc()) + f64::from(hour)),
        days if days.fract() == 0.0 => date,
        _ => format!("{date} {hour:02}:{rest}"),
    }
}
