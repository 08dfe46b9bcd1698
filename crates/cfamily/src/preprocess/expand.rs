//! Macro expansion.

use std::ops::Range;

use polyshade_base::{Handle, Name, Span, limits};
use smallvec::SmallVec;

use super::{Dialect, Expansion, Preprocessor, marker};
use crate::lexer::Cursor;
use crate::{Outcome, Token, TokenKind, bail, fail, literal};

/// How many tokens the expansions of one compilation may copy.
const EXPANDED_TOKENS: usize = 1 << 23;

/// What a name means to the preprocessor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    None,
    Macro(u32),
    Predefined,
    Line,
    File,
    Counter,
    Pragma,
    HasInclude,
}

impl Meaning {
    pub fn built_in(name: &str, dialect: &dyn Dialect) -> Self {
        match name {
            "__LINE__" => Self::Line,
            "__FILE__" => Self::File,
            "__COUNTER__" => Self::Counter,
            "_Pragma" => Self::Pragma,
            "__has_include" => Self::HasInclude,
            _ if dialect.predefined(name).is_some() => Self::Predefined,
            _ => Self::None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Macro {
    pub span: Span,
    pub parameters: Option<u32>,
    pub is_variadic: bool,
    /// Whether the body has no parameter and no `##`, and so is its own replacement.
    pub is_plain: bool,
    pub body: (u32, u32),
}

impl Macro {
    pub fn body(self) -> Range<usize> {
        self.body.0 as usize..self.body.1 as usize
    }
}

/// Ranges of the argument stack.
type Arguments = SmallVec<[Range<usize>; 8]>;

impl Preprocessor<'_> {
    pub(super) fn meaning(&self, name: Name) -> Meaning {
        self.words[name.index()].meaning
    }

    /// Expands the identifier `token`. Either the result is pending and this says so, or it is left in `token`.
    pub(super) fn expand(&mut self, token: &mut Token) -> Outcome<bool> {
        let number = match self.word(*token)?.meaning {
            Meaning::Macro(index) if !token.inert => return self.expand_macro(*token, self.macros[index as usize]),
            Meaning::Pragma if self.depth == 0 => return self.pragma_operator(token.span).map(|()| true),
            Meaning::Predefined => self.dialect.predefined(&self.names[token.name]).unwrap_or(0),
            Meaning::Line => {
                let mark = self.output.line_mark_at(self.file.id, token.span.start);
                let line = self.sources.files[self.file.id].line(token.span.start);
                line.wrapping_add(mark.map_or(0, |mark| mark.shift)).into()
            }
            Meaning::Counter => {
                self.counter += 1;
                self.counter - 1
            }
            Meaning::File => {
                let text = match self.output.line_mark_at(self.file.id, token.span.start).and_then(|mark| mark.name) {
                    Some(name) => self.names[name].to_owned(),
                    None if self.dialect.numbers_files() => "0".to_owned(),
                    None => format!("{:?}", self.sources.files[self.file.id].name),
                };
                token.kind = if text.starts_with('"') { TokenKind::String } else { TokenKind::Number };
                token.name = self.names.intern(&text);
                return Ok(false);
            }
            _ => return Ok(false),
        };
        (token.kind, token.name) = (TokenKind::Number, self.names.intern(&number.to_string()));
        Ok(false)
    }

    /// `tokens` with all their macros expanded.
    pub(super) fn expanded(&mut self, tokens: &[Token]) -> Outcome<Vec<Token>> {
        let start = self.arguments.len();
        self.arguments.extend_from_slice(tokens);
        let range = self.expand_argument(start..self.arguments.len())?;
        let expanded = self.arguments[range].to_vec();
        self.arguments.truncate(start);
        Ok(expanded)
    }

    fn expand_macro(&mut self, name: Token, definition: Macro) -> Outcome<bool> {
        let floor = self.arguments.len();
        let mut arguments = Arguments::new();
        let mut span = name.span;
        if definition.parameters.is_some() {
            let next = self.next()?;
            if next.kind != TokenKind::OpenParen {
                self.pending.push(next);
                return Ok(false);
            }
            span.end = span.end.max(self.collect_arguments(name, definition, &mut arguments)?.end);
        }
        self.output.expansions.push(Expansion { span, name: name.name, definition: definition.span });
        let replacement = if definition.is_plain { 0..0 } else { self.substitute(definition, &arguments, span)? };
        self.pending.push(marker(TokenKind::EndOfMacro, name.name, span));
        self.words[name.name.index()].is_expanding = true;
        let before = self.pending.len();
        if definition.is_plain {
            self.pending.extend(self.bodies[definition.body()].iter().rev().map(|&token| Token { span, ..token }));
        } else {
            self.pending.extend(self.arguments[replacement].iter().rev());
        }
        if let Some(first) = self.pending[before..].last_mut() {
            (first.starts_line, first.follows_space) = (name.starts_line, name.follows_space);
        }
        self.arguments.truncate(floor);
        self.spend(self.pending.len() - before + 1, span).map(|()| true)
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Outcome<()> {
        self.expanded_tokens += tokens;
        if self.expanded_tokens > EXPANDED_TOKENS {
            bail!(span, "macros expand to more than the limit of {EXPANDED_TOKENS} tokens");
        }
        Ok(())
    }

    /// Reads the arguments after `(`, and gives the span of the `)`.
    fn collect_arguments(&mut self, name: Token, definition: Macro, arguments: &mut Arguments) -> Outcome<Span> {
        let expected = definition.parameters.unwrap_or(0) as usize;
        let (mut start, mut depth) = (self.arguments.len(), 0usize);
        let close = loop {
            let token = self.next()?;
            match token.kind {
                TokenKind::End => bail!(name.span, "the arguments of `{}` have no `)`", &self.names[name.name]),
                TokenKind::OpenParen => depth += 1,
                TokenKind::CloseParen if depth == 0 => break token.span,
                TokenKind::CloseParen => depth -= 1,
                TokenKind::Comma if depth == 0 && !(definition.is_variadic && arguments.len() + 1 == expected) => {
                    arguments.push(start..self.arguments.len());
                    start = self.arguments.len();
                    continue;
                }
                _ => {}
            }
            self.arguments.push(Token { starts_line: false, ..token });
        };
        if expected > 0 || !arguments.is_empty() || start < self.arguments.len() {
            arguments.push(start..self.arguments.len());
        }
        if definition.is_variadic && arguments.len() + 1 == expected {
            arguments.push(0..0);
        }
        if arguments.len() != expected {
            let message = format!("`{}` takes {expected} arguments, not {}", &self.names[name.name], arguments.len());
            return Err(crate::Failure::new(name.span, message).note(definition.span, "the macro is defined here"));
        }
        Ok(close)
    }

    /// Expands a range of the argument stack on its own, and gives the range of the result.
    fn expand_argument(&mut self, range: Range<usize>) -> Outcome<Range<usize>> {
        let may_expand = |token: &Token| {
            token.kind == TokenKind::Identifier
                && self.words.get(token.name.index()).is_none_or(|word| word.meaning != Meaning::None)
        };
        let Some(span) = self.arguments[range.clone()].iter().find(|token| may_expand(token)).map(|token| token.span)
        else {
            return Ok(range);
        };
        if self.depth >= limits::EXPRESSION_DEPTH {
            bail!(span, "macro arguments nest deeper than the limit of {}", limits::EXPRESSION_DEPTH);
        }
        self.spend(range.len(), span)?;
        self.depth += 1;
        self.pending.push(marker(TokenKind::End, Name::new(0), span));
        self.pending.extend(self.arguments[range].iter().rev());
        let start = self.arguments.len();
        loop {
            let mut token = self.next()?;
            if token.kind == TokenKind::End {
                break;
            }
            if token.kind != TokenKind::Identifier || !self.expand(&mut token)? {
                self.arguments.push(token);
            }
        }
        self.depth -= 1;
        Ok(start..self.arguments.len())
    }

    /// Builds the replacement of a macro on the argument stack.
    fn substitute(&mut self, definition: Macro, arguments: &Arguments, span: Span) -> Outcome<Range<usize>> {
        let body = definition.body();
        let kind_at = |this: &Self, at: usize| body.contains(&at).then(|| this.bodies[at].kind);
        let is_verbatim = |this: &Self, at: usize| {
            matches!(kind_at(this, at.wrapping_sub(1)), Some(TokenKind::Hash | TokenKind::HashHash))
                || kind_at(this, at + 1) == Some(TokenKind::HashHash)
        };
        let mut expanded: SmallVec<[Option<Range<usize>>; 8]> = arguments.iter().map(|_| None).collect();
        for at in body.clone() {
            let Token { kind, name, .. } = self.bodies[at];
            if kind == TokenKind::Parameter && expanded[name.index()].is_none() && !is_verbatim(self, at) {
                expanded[name.index()] = Some(self.expand_argument(arguments[name.index()].clone())?);
            }
        }
        let start = self.arguments.len();
        // Where the left side of a `##` would start; it is empty if nothing has been added since.
        let (mut left, mut pastes) = (start, false);
        for at in body.clone() {
            let (token, before) = (Token { span, ..self.bodies[at] }, self.arguments.len());
            match token.kind {
                TokenKind::HashHash => {
                    pastes = true;
                    continue;
                }
                TokenKind::Hash if kind_at(self, at + 1) == Some(TokenKind::Parameter) => continue,
                TokenKind::Parameter if kind_at(self, at.wrapping_sub(1)) == Some(TokenKind::Hash) => {
                    let name = self.stringize(arguments[token.name.index()].clone(), span)?;
                    let follows_space = self.bodies[at - 1].follows_space;
                    self.arguments.push(Token { kind: TokenKind::String, name, follows_space, ..token });
                }
                TokenKind::Parameter => {
                    let position = token.name.index();
                    let range = expanded[position].clone().filter(|_| !is_verbatim(self, at));
                    let range = range.unwrap_or_else(|| arguments[position].clone());
                    let is_rest = definition.is_variadic && position + 1 == arguments.len();
                    // `, ## __VA_ARGS__` drops the comma where there are no arguments.
                    if pastes && is_rest && kind_at(self, at - 2) == Some(TokenKind::Comma) {
                        pastes = false;
                        self.arguments.truncate(before - usize::from(range.is_empty()));
                    }
                    self.spend(range.len(), span)?;
                    self.arguments.extend_from_within(range);
                    if let Some(first) = self.arguments.get_mut(before) {
                        first.follows_space = token.follows_space;
                    }
                }
                _ => self.arguments.push(token),
            }
            if !std::mem::take(&mut pastes) {
                left = before;
            } else if left < before && before < self.arguments.len() {
                self.paste(before, span)?;
            }
        }
        Ok(start..self.arguments.len())
    }

    fn stringize(&mut self, range: Range<usize>, span: Span) -> Outcome<Name> {
        let mut text = String::from('"');
        for (index, token) in self.arguments[range].iter().enumerate() {
            if index > 0 && token.follows_space {
                text.push(' ');
            }
            text += &token.text(self.names).replace('\\', "\\\\").replace('"', "\\\"");
        }
        text.push('"');
        self.spend(text.len(), span)?;
        Ok(self.names.intern(&text))
    }

    /// Joins the token at `at` of the argument stack to the one before. DXC, like Microsoft's C compiler, leaves
    /// two that make no single token side by side, and real code relies on that.
    fn paste(&mut self, at: usize, span: Span) -> Outcome<()> {
        let (left, right) = (self.arguments[at - 1], self.arguments[at]);
        let text = [left.text(self.names), right.text(self.names)].concat();
        self.spend(text.len() / 8, span)?;
        let mut cursor = Cursor::new(0);
        let Token { kind, name, .. } = cursor.next(&text, self.names);
        if cursor.at == text.len() && kind != TokenKind::End {
            self.arguments[at - 1] = Token { kind, name, span, inert: false, ..left };
            self.arguments.remove(at);
        }
        Ok(())
    }

    fn pragma_operator(&mut self, span: Span) -> Outcome<()> {
        let mut operands = Arguments::new();
        let shape = Macro { span, parameters: Some(1), is_variadic: false, is_plain: true, body: (0, 0) };
        let (floor, open) = (self.arguments.len(), self.next()?);
        if open.kind == TokenKind::OpenParen {
            let name = marker(TokenKind::Identifier, self.names.intern("_Pragma"), span);
            self.collect_arguments(name, shape, &mut operands)?;
        }
        let operand = self.expand_argument(operands.pop().unwrap_or(0..0))?;
        let [Token { kind: TokenKind::String, name, .. }] = self.arguments[operand] else {
            return fail(span, "`_Pragma` takes one string in parentheses");
        };
        self.arguments.truncate(floor);
        let text = literal::unquote(&self.names[name]);
        let mut cursor = Cursor { starts_line: false, ..Cursor::new(0) };
        let tokens = std::iter::from_fn(|| cursor.next_on_line(&text, self.names));
        let tokens = tokens.map(|token| Token { span, ..token }).collect();
        self.pragma(tokens)
    }
}
