//! UVL's constraints. From the tightest, the operators are `!`, `&`, `|`, `=>` and `<=>`, and all group from the left.

use tway_algorithms::Condition;

use super::beyond_boolean;
use super::lexer::{Cursor, Token};
use crate::Diagnostic;
use crate::features::FeatureModel;
use crate::rules::{MAX_DEPTH, too_deep};

const FUNCTIONS: [&str; 5] = ["sum", "avg", "len", "floor", "ceil"];
const ARITHMETIC: [&str; 10] = ["==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/"];

/// Reads a constraint, in a file whose features have this before their names.
pub(super) fn parse(cursor: &mut Cursor, prefix: &str, model: &mut FeatureModel) -> Result<Condition, Diagnostic> {
    Parser { cursor, prefix, model }.equivalence(0).map(|(condition, _)| condition)
}

/// A condition, and how deeply its operators are nested.
type Parsed = Result<(Condition, usize), Diagnostic>;

struct Parser<'a, 't> {
    cursor: &'a mut Cursor<'t>,
    prefix: &'a str,
    model: &'a mut FeatureModel,
}

impl Parser<'_, '_> {
    fn deeper(&self, depth: usize) -> Result<usize, Diagnostic> {
        if depth < MAX_DEPTH { Ok(depth + 1) } else { Err(Diagnostic::new(self.cursor.span(), too_deep())) }
    }

    /// `brackets` counts the brackets and negations around it.
    fn equivalence(&mut self, brackets: usize) -> Parsed {
        let (mut left, mut depth) = self.implication(brackets)?;
        loop {
            let span = self.cursor.span();
            if !self.cursor.take("<=>") {
                return Ok((left, depth));
            }
            let (right, its_depth) = self.implication(brackets)?;
            depth = self.deeper(depth.max(its_depth))?;
            left = self.model.equivalence([left, right], span)?;
        }
    }

    fn implication(&mut self, brackets: usize) -> Parsed {
        let (mut left, mut depth) = self.disjunction(brackets)?;
        while self.cursor.take("=>") {
            let (right, its_depth) = self.disjunction(brackets)?;
            depth = self.deeper(depth.max(its_depth))?;
            left = Condition::Any(vec![!left, right]);
        }
        Ok((left, depth))
    }

    fn disjunction(&mut self, brackets: usize) -> Parsed {
        self.list("|", Condition::Any, |parser| parser.list("&", Condition::All, |parser| parser.operand(brackets)))
    }

    fn list(
        &mut self,
        sign: &str,
        join: fn(Vec<Condition>) -> Condition,
        part: impl Fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let (first, mut depth) = part(self)?;
        if self.cursor.peek() != Token::Sign(sign) {
            return Ok((first, depth));
        }
        let mut parts = vec![first];
        while self.cursor.take(sign) {
            let (next, its_depth) = part(self)?;
            depth = depth.max(its_depth);
            parts.push(next);
        }
        Ok((join(parts), self.deeper(depth)?))
    }

    fn operand(&mut self, brackets: usize) -> Parsed {
        stacker::maybe_grow(64 << 10, 1 << 20, || {
            if self.cursor.take("!") {
                return self.operand(self.deeper(brackets)?).map(|(inner, depth)| (!inner, depth));
            }
            if self.cursor.take("(") {
                let inner = self.equivalence(self.deeper(brackets)?)?;
                self.cursor.expect(")")?;
                return Ok(inner);
            }
            self.feature().map(|selected| (selected, 0))
        })
    }

    fn feature(&mut self) -> Result<Condition, Diagnostic> {
        let start = *self.cursor;
        match start.peek() {
            Token::Number(_) | Token::Sign("-" | ".") => return Err(beyond_boolean(start.span(), "arithmetic")),
            Token::Text => return Err(beyond_boolean(start.span(), "a comparison of strings")),
            _ => {}
        }
        let name = self.cursor.reference()?;
        let span = self.cursor.span_since(start);
        // A bracket may close between the name and its operator.
        let mut after = *self.cursor;
        while after.take(")") {}
        match after.peek() {
            Token::Sign("(") if FUNCTIONS.contains(&name.as_str()) => {
                Err(beyond_boolean(span, "an aggregate function"))
            }
            Token::Sign(sign) if ARITHMETIC.contains(&sign) => Err(beyond_boolean(after.span(), "arithmetic")),
            _ => self.model.selection_of(&format!("{}{name}", self.prefix), span),
        }
    }
}
