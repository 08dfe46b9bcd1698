//! Directives, apart from `#include`.

use polyshade_base::{Diagnostic, Handle, Name, Span};

use super::{LineMark, Macro, Meaning, Pragma, Preprocessor};
use crate::literal::{self, Number};
use crate::{Outcome, Token, TokenKind, bail, fail};

/// An open `#if`.
pub(super) struct Group {
    pub span: Span,
    was_taken: bool,
    has_else: bool,
    /// The macro that it tests, if it opens its file as an include guard does.
    guard: Option<Name>,
}

impl Preprocessor<'_> {
    /// Carries out the directive that `hash` starts.
    pub(super) fn directive(&mut self, hash: Token) -> Outcome<()> {
        let Some(keyword) = self.next_on_line() else { return Ok(()) };
        let span = hash.span.to(keyword.span);
        match keyword.text(self.names) {
            "define" => self.define(span),
            "undef" => {
                let name = self.macro_name(span)?;
                self.words[name.index()].meaning = Meaning::None;
                self.skip_line();
                Ok(())
            }
            "include" => self.include(span),
            "if" => self.condition(span).and_then(|holds| self.open_group(span, holds, None)),
            "ifdef" => self.test_macro(span).and_then(|(_, defined)| self.open_group(span, defined, None)),
            "ifndef" => {
                let (name, defined) = self.test_macro(span)?;
                self.open_group(span, !defined, self.starts_file(hash.span).then_some(name))
            }
            "elif" | "else" | "endif" => {
                let is_active = self.divide_group(keyword, span)?;
                if is_active { Ok(()) } else { self.skip_group() }
            }
            "error" => bail!(span, "#error {}", self.file.cursor.rest_of_line(&self.file.text)),
            "warning" => {
                let message = format!("#warning {}", self.file.cursor.rest_of_line(&self.file.text));
                self.diagnostics.push(Diagnostic::warning(span, message));
                Ok(())
            }
            "pragma" => {
                let line = self.line();
                self.pragma(line)
            }
            "line" => self.line_mark(None, span),
            _ if keyword.kind == TokenKind::Number => self.line_mark(Some(keyword), span),
            _ => self.dialect_directive(keyword, span),
        }
    }

    fn next_on_line(&mut self) -> Option<Token> {
        self.file.cursor.next_on_line(&self.file.text, self.names)
    }

    /// The rest of the line.
    pub(super) fn line(&mut self) -> Vec<Token> {
        std::iter::from_fn(|| self.next_on_line()).collect()
    }

    fn skip_line(&mut self) {
        self.file.cursor.rest_of_line(&self.file.text);
    }

    fn macro_name(&mut self, directive: Span) -> Outcome<Name> {
        match self.next_on_line() {
            Some(token) if token.kind == TokenKind::Identifier => self.word(token).map(|_| token.name),
            other => fail(other.map_or(directive, |token| token.span), "expected the name of a macro"),
        }
    }

    fn test_macro(&mut self, directive: Span) -> Outcome<(Name, bool)> {
        let name = self.macro_name(directive)?;
        self.skip_line();
        Ok((name, self.meaning(name) != Meaning::None))
    }

    fn open_group(&mut self, span: Span, holds: bool, guard: Option<Name>) -> Outcome<()> {
        self.groups.push(Group { span, was_taken: holds, has_else: false, guard });
        if holds { Ok(()) } else { self.skip_group() }
    }

    /// Handles `#elif`, `#else` or `#endif`, and says whether the lines after it are compiled.
    fn divide_group(&mut self, keyword: Token, span: Span) -> Outcome<bool> {
        let text = keyword.text(self.names);
        let (is_else, is_end) = (text == "else", text == "endif");
        let Some(group) = self.groups[self.file.outer_groups..].last_mut() else {
            bail!(span, "`#{text}` has no `#if`")
        };
        if group.has_else && !is_end {
            bail!(span, "`#{text}` follows `#else`");
        }
        let (was_taken, guard) = (group.was_taken, group.guard.take());
        group.has_else = is_else;
        let is_active = if is_else || is_end || was_taken {
            self.skip_line();
            is_end || !was_taken
        } else {
            self.condition(span)?
        };
        if is_end {
            self.groups.pop();
            if guard.is_some() && self.ends_file() {
                self.skip_when.entry(self.sources.files[self.file.id].name.clone()).or_insert(guard);
            }
        } else if let Some(group) = self.groups.last_mut() {
            group.was_taken |= is_active;
        }
        Ok(is_active)
    }

    fn skip_group(&mut self) -> Outcome<()> {
        let mut depth = 0usize;
        while self.file.cursor.skip_to_directive(&self.file.text) {
            let hash = self.file.cursor.next(&self.file.text, self.names);
            let Some(keyword) = self.next_on_line() else { continue };
            match keyword.text(self.names) {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "elif" | "else" | "endif" if depth == 0 => {
                    let is_active = self.divide_group(keyword, hash.span.to(keyword.span))?;
                    if is_active {
                        break;
                    }
                }
                "endif" => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    fn define(&mut self, directive: Span) -> Outcome<()> {
        let name = self.macro_name(directive)?;
        let span = Span { start: directive.start, end: self.file.cursor.base + self.file.cursor.at as u32 };
        let mut definition = Macro { span, parameters: None, is_variadic: false, is_plain: true, body: (0, 0) };
        let mut parameters = smallvec::SmallVec::<[Name; 8]>::new();
        let mut next = self.next_on_line();
        if next.is_some_and(|token| token.kind == TokenKind::OpenParen && !token.follows_space) {
            definition.is_variadic = self.parameters(span, &mut parameters)?;
            definition.parameters = Some(parameters.len() as u32);
            next = self.next_on_line();
        }
        let start = self.bodies.len();
        while let Some(mut token) = next {
            if token.kind == TokenKind::Identifier
                && let Some(position) = parameters.iter().position(|&parameter| parameter == token.name)
            {
                (token.kind, token.name) = (TokenKind::Parameter, Name::new(position));
            }
            definition.is_plain &= !matches!(token.kind, TokenKind::Parameter | TokenKind::HashHash);
            self.bodies.push(token);
            next = self.next_on_line();
        }
        let body = &self.bodies[start..];
        if let Some(end) = body.first().into_iter().chain(body.last()).find(|end| end.kind == TokenKind::HashHash) {
            return fail(end.span, "`##` needs a token on each side");
        }
        definition.body = (start as u32, self.bodies.len() as u32);
        self.warn_of_redefinition(name, definition);
        self.words[name.index()].meaning = Meaning::Macro(self.macros.len() as u32);
        self.macros.push(definition);
        Ok(())
    }

    /// Reads a macro's parameters, and says whether the last takes any number of arguments.
    fn parameters(&mut self, span: Span, parameters: &mut smallvec::SmallVec<[Name; 8]>) -> Outcome<bool> {
        use TokenKind::{CloseParen, Comma, Ellipsis, Identifier};
        let (mut previous, mut is_variadic) = (Comma, false);
        while let Some(token) = self.next_on_line() {
            match (previous, token.kind) {
                (Comma, Identifier) if !parameters.contains(&token.name) && parameters.len() < 1024 => {
                    parameters.push(token.name);
                }
                (Comma, Ellipsis) => parameters.push(self.names.intern("__VA_ARGS__")),
                (Identifier, Comma | Ellipsis) => {}
                (_, CloseParen) if previous != Comma || parameters.is_empty() => return Ok(is_variadic),
                _ => return fail(token.span, "expected a new parameter name, `,` or `)`"),
            }
            previous = token.kind;
            is_variadic |= token.kind == Ellipsis;
        }
        fail(span, "the parameters of this macro have no `)`")
    }

    fn warn_of_redefinition(&mut self, name: Name, new: Macro) {
        let Meaning::Macro(old) = self.meaning(name) else { return };
        let old = self.macros[old as usize];
        let spelling = |definition: Macro| self.bodies[definition.body()].iter().map(|token| (token.kind, token.name));
        if old.parameters != new.parameters || !spelling(old).eq(spelling(new)) {
            let warning = Diagnostic::warning(new.span, format!("the macro `{}` is redefined", &self.names[name]));
            self.diagnostics.push(warning.note(old.span, "it was defined here"));
        }
    }

    pub(super) fn pragma(&mut self, tokens: Vec<Token>) -> Outcome<()> {
        let named_macro = match tokens[..] {
            [_, _, string, _] if string.kind == TokenKind::String => {
                let name = self.names.intern(&literal::unquote(&self.names[string.name]));
                Some(self.word(Token { name, ..string }).map(|_| name)?)
            }
            _ => None,
        };
        match (tokens.first().map(|first| first.text(self.names)), named_macro) {
            (Some("once"), _) => drop(self.skip_when.insert(self.sources.files[self.file.id].name.clone(), None)),
            (Some("push_macro"), Some(name)) => self.saved_macros.push((name, self.meaning(name))),
            (Some("pop_macro"), Some(name)) => {
                if let Some(at) = self.saved_macros.iter().rposition(|&(saved, _)| saved == name) {
                    self.words[name.index()].meaning = self.saved_macros.remove(at).1;
                }
            }
            _ => self.output.directives.push(Pragma { position: self.output.tokens.len(), is_pragma: true, tokens }),
        }
        Ok(())
    }

    fn line_mark(&mut self, first: Option<Token>, span: Span) -> Outcome<()> {
        let line: Vec<_> = first.into_iter().chain(self.line()).collect();
        let tokens = self.expanded(&line)?;
        let number = tokens.first().filter(|first| first.kind == TokenKind::Number);
        let Some(Ok((Number::Integer(number), ""))) = number.map(|first| literal::number(&self.names[first.name]))
        else {
            return fail(span, "`#line` needs a line number");
        };
        let after = line.last().map_or(span.end, |last| last.span.end);
        let file = match tokens.get(1) {
            Some(file) if matches!(file.kind, TokenKind::String | TokenKind::Number) => Some(file.name),
            Some(other) => return fail(other.span, "expected the name of a file"),
            None => self.output.line_mark_at(self.file.id, after).and_then(|mark| mark.name),
        };
        let shift = (number as u32).wrapping_sub(self.sources.files[self.file.id].line(after) + 1);
        self.output.line_marks.entry(self.file.id).or_default().push(LineMark { after, shift, name: file });
        Ok(())
    }

    fn dialect_directive(&mut self, keyword: Token, span: Span) -> Outcome<()> {
        let tokens: Vec<_> = std::iter::once(keyword).chain(self.line()).collect();
        let position = self.output.tokens.len();
        if !self.dialect.directive(&tokens, position, self.names)? {
            bail!(span, "`#{}` is not a directive", keyword.text(self.names));
        }
        self.output.directives.push(Pragma { position, is_pragma: false, tokens });
        for (index, word) in self.words.iter_mut().enumerate() {
            if matches!(word.meaning, Meaning::None | Meaning::Predefined) {
                word.meaning = Meaning::built_in(&self.names[Name::new(index)], self.dialect);
            }
        }
        Ok(())
    }
}
