//! UVL's text as lines of tokens, without its comments. A line goes on for as long as a bracket is open.

use std::ops::Range;

use crate::features::outline::indentation;
use crate::source::quoted;
use crate::{Diagnostic, Source};

/// Each comes before any with which it starts.
const SIGNS: [&str; 24] = [
    "<=>", "=>", "==", "<=", ">=", "!=", "..", "!", "&", "|", "<", ">", "+", "-", "*", "/", "(", ")", "[", "]", "{",
    "}", ",", ".",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    /// A name in double quotes, without them.
    Quoted(&'a str),
    Number(&'a str),
    /// A string in single quotes.
    Text,
    Sign(&'a str),
    End,
}

#[derive(Default)]
pub(super) struct Line<'a> {
    pub indentation: usize,
    /// Each with where it stands.
    tokens: Vec<(Token<'a>, Range<usize>)>,
}

pub(super) fn continues_word(character: char) -> bool {
    character.is_alphanumeric() || "_#§%?\\';".contains(character)
}

/// The token with which a text starts, and its length.
fn token(text: &str) -> Result<(Token<'_>, usize), &'static str> {
    let first = text.chars().next().expect("the text is not empty");
    let length_of = |belongs: fn(char) -> bool| text.find(|next| !belongs(next)).unwrap_or(text.len());
    if first == '"' || first == '\'' {
        let inner = text[1..].find([first, '\n']).filter(|&end| text[1 + end..].starts_with(first));
        let inner = &text[1..][..inner.ok_or("this quote is never closed")?];
        return Ok((if first == '"' { Token::Quoted(inner) } else { Token::Text }, inner.len() + 2));
    }
    if first.is_ascii_digit() {
        let length = length_of(|next| next.is_ascii_digit());
        return Ok((Token::Number(&text[..length]), length));
    }
    if first.is_alphabetic() || first == '_' {
        let length = length_of(continues_word);
        return Ok((Token::Word(&text[..length]), length));
    }
    let sign = SIGNS.iter().find(|&sign| text.starts_with(sign));
    sign.map(|sign| (Token::Sign(sign), sign.len()))
        .ok_or("UVL has no such sign; a name that holds it needs double quotes")
}

/// The lines that have tokens.
pub(super) fn lines(source: &Source) -> Result<Vec<Line<'_>>, Diagnostic> {
    let text = source.text.as_str();
    let mut lines = vec![Line { indentation: indentation(text), ..Line::default() }];
    let mut open = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let fail = |message: &str| Diagnostic::new(start..start + first.len_utf8(), message);
        start += if first == '\n' && open.is_empty() {
            lines.pop_if(|line| line.tokens.is_empty());
            lines.push(Line { indentation: indentation(&rest[1..]), ..Line::default() });
            1
        } else if first.is_whitespace() {
            first.len_utf8()
        } else if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").ok_or_else(|| fail("this comment is never closed"))? + 4
        } else {
            let (token, length) = token(rest).map_err(fail)?;
            match token {
                Token::Sign("(" | "[" | "{") => open.push(start),
                Token::Sign(")" | "]" | "}") => _ = open.pop().ok_or_else(|| fail("this bracket closes nothing"))?,
                _ => {}
            }
            lines.last_mut().expect("there is a line").tokens.push((token, start..start + length));
            length
        };
    }
    if let Some(&bracket) = open.last() {
        return Err(Diagnostic::new(bracket..bracket + 1, "this bracket is never closed"));
    }
    lines.pop_if(|line| line.tokens.is_empty());
    Ok(lines)
}

/// A place in a line.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    tokens: &'a [(Token<'a>, Range<usize>)],
    place: usize,
}

impl Line<'_> {
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { tokens: &self.tokens, place: 0 }
    }

    pub fn span(&self) -> Range<usize> {
        self.tokens[0].1.start..self.tokens[self.tokens.len() - 1].1.end
    }
}

impl<'a> Cursor<'a> {
    pub fn peek(&self) -> Token<'a> {
        self.tokens.get(self.place).map_or(Token::End, |&(token, _)| token)
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.place += usize::from(token != Token::End);
        token
    }

    /// That of the next token, or of the line's end.
    pub fn span(&self) -> Range<usize> {
        let end = self.tokens[self.tokens.len() - 1].1.end;
        self.tokens.get(self.place).map_or(end..end, |(_, span)| span.clone())
    }

    /// From an earlier place's token to the last one that was taken.
    pub fn span_since(&self, earlier: Self) -> Range<usize> {
        earlier.span().start..self.tokens[self.place - 1].1.end
    }

    /// Takes the next token if it is this sign.
    pub fn take(&mut self, sign: &str) -> bool {
        let is_next = self.peek() == Token::Sign(sign);
        self.place += usize::from(is_next);
        is_next
    }

    /// Takes the next token if it is this word, in any letter case.
    pub fn take_keyword(&mut self, keyword: &str) -> bool {
        let is_next = matches!(self.peek(), Token::Word(word) if word.eq_ignore_ascii_case(keyword));
        self.place += usize::from(is_next);
        is_next
    }

    pub fn unexpected(&self, expected: &str) -> Diagnostic {
        let found = match self.peek() {
            Token::Word(text) | Token::Quoted(text) | Token::Number(text) | Token::Sign(text) => quoted(text),
            Token::Text => "a string".into(),
            Token::End => "the end of the line".into(),
        };
        Diagnostic::new(self.span(), format!("expected {expected}, found {found}"))
    }

    pub fn expect(&mut self, sign: &str) -> Result<(), Diagnostic> {
        if self.take(sign) { Ok(()) } else { Err(self.unexpected(&quoted(sign))) }
    }

    pub fn expect_end(&self) -> Result<(), Diagnostic> {
        let help = "a name with spaces or signs in it needs double quotes";
        if self.peek() == Token::End { Ok(()) } else { Err(self.unexpected("the end of the line").help(help)) }
    }

    /// Takes names with dots between them.
    pub fn reference(&mut self) -> Result<String, Diagnostic> {
        let mut reference = String::new();
        loop {
            match self.peek() {
                Token::Quoted(name) if name.contains('.') => {
                    let help = "in UVL, a dot parts an imported model from its feature";
                    return Err(Diagnostic::new(self.span(), "a name cannot hold a dot").help(help));
                }
                Token::Word(name) | Token::Quoted(name) => reference += name,
                _ => return Err(self.unexpected("a name").help("a name starts with a letter, or is in double quotes")),
            }
            self.advance();
            if !self.take(".") {
                return Ok(reference);
            }
            reference.push('.');
        }
    }
}
