//! Diagnostics as text, for people, build logs and editors.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use polyshade_base::{Diagnostic, Span, limits};

use super::{Location, Message, Report, Severity, severity};

/// How a [`Report`] is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// With excerpts of the source.
    #[default]
    Plain,
    /// The same, with a terminal's colours.
    Colored,
    /// A line for each message and note: `file:line:column: error: message`.
    Short,
    /// A line of JSON for each [`Message`].
    Json,
}

/// Bytes of source that an excerpt shows on either side of where its span starts. Minified lines are far longer.
const CONTEXT_BYTES: usize = 400;

impl Report {
    /// The messages as lines of text.
    pub fn render(&self, format: Format) -> String {
        let renderer = match format {
            Format::Plain => Renderer::plain(),
            Format::Colored => Renderer::styled(),
            Format::Short => return self.messages().map(|message| self.short(&message)).collect(),
            Format::Json => {
                let line = |message| serde_json::to_string(&message).expect("a message is plain data") + "\n";
                return self.messages().map(line).collect();
            }
        };
        let diagnostics = self.diagnostics.as_slice().iter();
        let mut text: String =
            diagnostics.map(|diagnostic| renderer.render(&self.groups(diagnostic)) + "\n\n").collect();
        if self.diagnostics.error_count() > limits::DIAGNOSTICS {
            text += &format!("only the first {} errors are shown\n", limits::DIAGNOSTICS);
        }
        text
    }

    fn short(&self, message: &Message) -> String {
        let line = |location: &Option<Location>, label: &str, text: &str| {
            let text = text.replace('\n', " ");
            match location {
                Some(at) => format!("{}:{}:{}: {label}: {text}\n", at.file, at.line, at.column),
                None if self.shared.name.is_empty() => format!("{label}: {text}\n"),
                None => format!("{}: {label}: {text}\n", self.shared.name),
            }
        };
        let notes = message.notes.iter().map(|note| match note.location {
            Some(_) => line(&note.location, "note", &note.message),
            None => line(&message.location, "help", &note.message),
        });
        std::iter::once(line(&message.location, message.severity.name(), &message.message)).chain(notes).collect()
    }

    fn groups<'a>(&'a self, diagnostic: &'a Diagnostic) -> Vec<Group<'a>> {
        let level = match severity(diagnostic) {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info => Level::INFO,
        };
        let title = Group::with_title(level.primary_title(&diagnostic.message));
        let mut groups = vec![self.with_excerpt(title, diagnostic.span)];
        for (span, message) in self.notes(diagnostic) {
            let group = if span == Span::NONE {
                groups.pop().expect("the title is there").element(Level::HELP.message(message))
            } else {
                self.with_excerpt(Group::with_title(Level::NOTE.secondary_title(message)), span)
            };
            groups.push(group);
        }
        groups
    }

    /// Adds the line on which `span` starts.
    fn with_excerpt<'a>(&'a self, group: Group<'a>, span: Span) -> Group<'a> {
        let Some(file) = self.sources().file_of(span).map(|id| &self.sources().files[id]) else {
            let name = &self.shared.name;
            return if name.is_empty() { group } else { group.element(Origin::path(name)) };
        };
        let (marked, line) = (file.range(span), file.line_range(span.start));
        let start = file.text.ceil_char_boundary(line.start.max(marked.start.saturating_sub(CONTEXT_BYTES)));
        let end = file.text.floor_char_boundary(line.end.min(marked.start + CONTEXT_BYTES));
        let text = file.text[start..end].trim_end_matches(['\r', '\n']);
        let within = |offset: usize| (offset - start).min(text.len());
        let position = file.position(span.start);
        let snippet = Snippet::<Annotation>::source(text)
            .line_start(position.line as usize)
            .annotation(AnnotationKind::Primary.span(within(marked.start)..within(marked.end)));
        if start == line.start {
            return group.element(snippet.path(&file.name));
        }
        let origin = Origin::path(&file.name).line(position.line as usize).char_column(position.column as usize);
        group.element(origin).element(snippet)
    }
}
