//! An XML document as a tree of elements that know where they stand.

use std::ops::Range;

use quick_xml::escape::unescape;
use quick_xml::events::Event;

use crate::rules::{MAX_DEPTH, too_deep};
use crate::source::quoted;
use crate::{Diagnostic, Source};

/// Names of elements and attributes are in lower case.
#[derive(Default)]
pub(crate) struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
    /// That of its opening tag.
    pub span: Range<usize>,
    /// Where its closing tag ends.
    pub end: usize,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Result<&str, Diagnostic> {
        let found = self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.trim());
        found.ok_or_else(|| {
            Diagnostic::new(self.span.clone(), format!("this element lacks the attribute {}", quoted(name)))
        })
    }

    /// Whether it has this attribute, with the value `true`.
    pub fn is(&self, name: &str) -> bool {
        self.attributes.iter().any(|(key, value)| key == name && value.trim().eq_ignore_ascii_case("true"))
    }

    /// The descendants at the end of a path of names.
    pub fn under(&self, path: &str) -> Vec<&Self> {
        path.split('/').fold(vec![self], |level, name| {
            level.into_iter().flat_map(|element| &element.children).filter(|child| child.name == name).collect()
        })
    }

    pub fn texts(&self, path: &str) -> impl Iterator<Item = &str> {
        self.under(path).into_iter().map(|element| element.text.trim())
    }
}

/// The element that holds the whole document.
pub(crate) fn document(source: &Source) -> Result<Element, Diagnostic> {
    let mut reader = quick_xml::Reader::from_str(&source.text);
    let mut open = vec![Element::default()];
    reader.config_mut().expand_empty_elements = true;
    loop {
        let start = source.text.floor_char_boundary(reader.buffer_position() as usize);
        let fail = |error: &dyn std::fmt::Display| Diagnostic::new(start..start, error.to_string());
        let event = reader.read_event().map_err(|error| fail(&error))?;
        let last = open.len() - 1;
        match event {
            Event::Start(_) if last > MAX_DEPTH => return Err(fail(&too_deep().replace("a rule", "an element"))),
            Event::Start(tag) => {
                let mut attributes = Vec::new();
                for attribute in tag.attributes().with_checks(false) {
                    let attribute = attribute.map_err(|error| fail(&error))?;
                    let value = unescape(&attribute.value).map_err(|error| fail(&error))?.into_owned();
                    attributes.push((attribute.key.as_ref().to_lowercase(), value));
                }
                let span = start..source.text.floor_char_boundary(reader.buffer_position() as usize);
                open.push(Element { name: tag.name().as_ref().to_lowercase(), attributes, span, ..Element::default() });
            }
            Event::End(_) => {
                let element = open.pop().filter(|_| last > 0).ok_or_else(|| fail(&"this tag closes nothing"))?;
                let end = source.text.floor_char_boundary(reader.buffer_position() as usize);
                open[last - 1].children.push(Element { end, ..element });
            }
            Event::Text(part) => open[last].text += &part,
            Event::CData(part) => open[last].text += &part,
            Event::GeneralRef(name) => {
                open[last].text += &unescape(&format!("&{};", &*name)).map_err(|error| fail(&error))?
            }
            Event::Eof if last == 0 => return Ok(open.remove(0)),
            Event::Eof => {
                return Err(Diagnostic::new(open[last].span.clone(), "this element is never closed")
                    .help("the file may be cut short"));
            }
            _ => {}
        }
    }
}
