//! A feature's attributes, as in `{abstract, Price 5, constraint A => B}`. Only the abstract mark and constraints matter here.

use super::lexer::{Cursor, Token};
use crate::Diagnostic;

#[derive(Default)]
pub(super) struct Attributes<'a> {
    pub is_abstract: Option<bool>,
    /// Where each constraint starts. They may name features that come later, and so are read at the end.
    pub constraints: Vec<Cursor<'a>>,
}

/// Moves to the comma or the closing bracket that ends an item of a list.
fn skip_item(cursor: &mut Cursor) {
    let mut depth = 0;
    loop {
        match cursor.peek() {
            Token::End => return,
            Token::Sign("," | ")" | "]" | "}") if depth == 0 => return,
            Token::Sign("(" | "[" | "{") => depth += 1,
            Token::Sign(")" | "]" | "}") => depth -= 1,
            _ => {}
        }
        cursor.advance();
    }
}

/// Calls `item` at the start of each item of a list whose opening bracket has been taken.
fn for_each_item<'a>(
    cursor: &mut Cursor<'a>,
    closing: &str,
    mut item: impl FnMut(Cursor<'a>) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    while !cursor.take(closing) {
        item(*cursor)?;
        skip_item(cursor);
        if !cursor.take(",") {
            return cursor.expect(closing);
        }
    }
    Ok(())
}

impl<'a> Attributes<'a> {
    /// Takes the list in braces, if one is next.
    pub fn parse(cursor: &mut Cursor<'a>) -> Result<Self, Diagnostic> {
        let mut attributes = Self::default();
        if cursor.take("{") {
            for_each_item(cursor, "}", |item| attributes.add(item))?;
        }
        Ok(attributes)
    }

    fn add(&mut self, mut item: Cursor<'a>) -> Result<(), Diagnostic> {
        if item.take_keyword("constraint") {
            self.constraints.push(item);
        } else if item.take_keyword("constraints") {
            item.expect("[")?;
            for_each_item(&mut item, "]", |constraint| {
                self.constraints.push(constraint);
                Ok(())
            })?;
        } else if item.reference()?.eq_ignore_ascii_case("abstract") {
            self.is_abstract = Some(item.take_keyword("true") || !item.take_keyword("false"));
            if !matches!(item.peek(), Token::Sign("," | "}")) {
                return Err(item.unexpected("`true`, `false` or the next attribute"));
            }
        }
        Ok(())
    }
}
