//! Lines that are nested by their indentation.

/// As in UVL's own lexer, a tab goes to the next multiple of this many columns.
const TAB: usize = 8;

/// The lines that enclose the current one, the outermost first, each with its indentation and what it declares.
pub(super) struct Outline<T>(Vec<(usize, T)>);

/// The width of the white space with which a text starts.
pub(super) fn indentation(line: &str) -> usize {
    let spaces = line.chars().take_while(|&character| character.is_whitespace() && character != '\n');
    spaces.fold(0, |width, space| if space == '\t' { width + TAB - width % TAB } else { width + 1 })
}

impl<T: Copy> Outline<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// Closes the lines that do not enclose one of this indentation, and returns the nearest that does. Fails if the line is
    /// not in line with its siblings, for it could then belong to either of two others.
    pub fn parent_of(&mut self, width: usize) -> Result<Option<T>, &'static str> {
        let enclosing = self.0.partition_point(|&(other, _)| other < width);
        if self.0.drain(enclosing..).next().is_some_and(|(sibling, _)| sibling != width) {
            return Err("this line's indentation matches no line above it");
        }
        Ok(self.0.last().map(|&(_, parent)| parent))
    }

    pub fn push(&mut self, width: usize, line: T) {
        self.0.push((width, line));
    }
}
