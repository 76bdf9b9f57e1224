//! A page as a list of blocks. The template escapes all their text.

use askama::Template;

use crate::Table;
use crate::plot::Figure;

pub(crate) enum Block {
    Section(&'static str),
    Heading(String),
    Paragraph(String),
    Note(String),
    List(Vec<String>),
    Figure(Figure, String),
    Table(Table),
    /// Its summary, and whether it is printed even when it is closed.
    Fold(String, bool),
    EndFold,
}

#[derive(Template)]
#[template(path = "page.html")]
pub(crate) struct Page {
    title: String,
    blocks: Vec<Block>,
    /// The names under which some blocks are also written as files.
    exports: Vec<(String, usize)>,
}

impl Page {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new(), exports: Vec::new() }
    }

    pub fn add(&mut self, block: Block) {
        self.blocks.push(block);
    }

    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.add(Block::Paragraph(text.into()));
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.add(Block::Note(text.into()));
    }

    /// A figure without data is left out, as is a table without rows.
    pub fn figure(&mut self, figure: Option<Figure>, caption: impl Into<String>) {
        self.blocks.extend(figure.map(|figure| Block::Figure(figure, caption.into())));
    }

    pub fn table(&mut self, table: Table) {
        if !table.is_empty() {
            self.add(Block::Table(table));
        }
    }

    /// Blocks that stay hidden until their summary is opened.
    pub fn fold(&mut self, summary: impl Into<String>, fill: impl FnOnce(&mut Self)) {
        self.add(Block::Fold(summary.into(), true));
        fill(self);
        self.add(Block::EndFold);
    }

    /// Like [`Self::fold`], but not printed unless it is open.
    pub fn appendix(&mut self, summary: impl Into<String>, fill: impl FnOnce(&mut Self)) {
        self.add(Block::Fold(summary.into(), false));
        fill(self);
        self.add(Block::EndFold);
    }

    /// A section that would be empty is left out.
    pub fn section(&mut self, title: &'static str, fill: impl FnOnce(&mut Self)) {
        self.add(Block::Section(title));
        fill(self);
        self.blocks.pop_if(|block| matches!(block, Block::Section(_)));
    }

    /// A figure that is also exported.
    pub fn main_figure(&mut self, name: String, figure: Option<Figure>, caption: impl Into<String>) {
        self.exports.extend(figure.is_some().then_some((name, self.blocks.len())));
        self.figure(figure, caption);
    }

    /// A table that is also exported.
    pub fn main_table(&mut self, name: impl Into<String>, table: Table) {
        self.exports.extend((!table.is_empty()).then_some((name.into(), self.blocks.len())));
        self.table(table);
    }

    pub fn exports(&self) -> Vec<(&str, &Block)> {
        self.exports.iter().map(|(name, block)| (&**name, &self.blocks[*block])).collect()
    }

    fn sections(&self) -> Vec<&str> {
        self.blocks
            .iter()
            .filter_map(|block| if let Block::Section(name) = block { Some(*name) } else { None })
            .collect()
    }

    pub fn html(&self) -> String {
        self.render().expect("writing to a string cannot fail")
    }
}
