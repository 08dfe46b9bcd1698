//! Qualifiers and attributes.

use polyshade_base::Span;
use polyshade_cfamily::ast::{Hint, List};
use polyshade_cfamily::{Outcome, TokenKind, bail, parse};

use super::Glsl;
use crate::syntax::{Argument, IntrinsicSyntax, Qualifiers};
use crate::words::{Intrinsic, Keywords, Word};

impl Glsl<'_> {
    #[inline]
    pub(super) fn qualifiers(&mut self) -> Outcome<Qualifiers> {
        match self.word() {
            Some(Word::Type(_) | Word::Plain) => Ok(Qualifiers { span: self.parser.span(), ..Qualifiers::default() }),
            _ => self.some_qualifiers(),
        }
    }

    fn some_qualifiers(&mut self) -> Outcome<Qualifiers> {
        let (start, mut keywords) = (self.parser.span(), Keywords::empty());
        let (mut layout, mut intrinsics) = (smallvec::SmallVec::<[_; 4]>::new(), Vec::new());
        loop {
            let token = self.parser.token();
            match self.word() {
                Some(Word::Qualifier(next)) => {
                    let groups = [
                        Keywords::INTERPOLATION,
                        Keywords::PRECISION,
                        Keywords::STORAGE - Keywords::IN - Keywords::OUT,
                    ];
                    let clashes = groups.iter().any(|group| group.intersects(next) && group.intersects(keywords));
                    if clashes || keywords.intersects(next - Keywords::MEMORY - Keywords::HINT) {
                        bail!(
                            token.span,
                            "`{}` repeats or contradicts an earlier qualifier",
                            token.text(self.parser.names)
                        );
                    }
                    keywords |= next;
                    self.parser.advance();
                }
                Some(Word::Layout) => {
                    self.parser.advance();
                    self.arguments(true, |argument| layout.push(argument))?;
                }
                Some(Word::Intrinsic(kind)) if kind != Intrinsic::Type => {
                    self.parser.advance();
                    intrinsics.push(self.intrinsic(kind, token.span)?);
                }
                _ => break,
            }
        }
        let layout = List::append(&mut self.syntax.arguments, layout);
        let intrinsics = List::append(&mut self.syntax.intrinsics, intrinsics);
        Ok(Qualifiers { keywords, layout, intrinsics, span: self.parser.span_from(start) })
    }

    pub(super) fn intrinsic(&mut self, kind: Intrinsic, span: Span) -> Outcome<IntrinsicSyntax> {
        let mut arguments = Vec::new();
        self.arguments(false, |argument| arguments.push(argument))?;
        Ok(IntrinsicSyntax { kind, arguments: List::append(&mut self.syntax.arguments, arguments), span })
    }

    /// Parses arguments in parentheses. Those of a layout always start with a name.
    fn arguments(&mut self, is_layout: bool, mut add: impl FnMut(Argument)) -> Outcome<()> {
        self.parser.expect(TokenKind::OpenParen)?;
        loop {
            let span = self.parser.span();
            let is_named = is_layout || self.parser.kind_at(self.parser.at + 1) == TokenKind::Equal;
            let name = if is_named { Some(self.parser.identifier()?.0) } else { None };
            if is_named && !self.parser.eat(TokenKind::Equal) {
                add(Argument { name, value: None, span });
            } else {
                let is_list = !is_layout && self.parser.eat(TokenKind::OpenBracket);
                add(Argument { name, value: Some(parse::conditional(self)?), span });
                while is_list && !self.parser.eat(TokenKind::CloseBracket) {
                    self.parser.expect(TokenKind::Comma)?;
                    add(Argument { name, value: Some(parse::conditional(self)?), span });
                }
            }
            if !self.parser.eat(TokenKind::Comma) {
                return self.parser.expect(TokenKind::CloseParen);
            }
        }
    }

    /// Parses any `[[attributes]]`, and gives what they ask of a statement.
    #[inline]
    pub(super) fn attributes(&mut self) -> Outcome<Hint> {
        let mut hint = Hint::None;
        while self.parser.eat(TokenKind::OpenBracket) {
            self.parser.expect(TokenKind::OpenBracket)?;
            loop {
                let (name, span) = self.parser.identifier()?;
                self.syntax.attributes.push((name, span));
                match &self.parser.names[name] {
                    "unroll" | "flatten" => hint = Hint::Flatten,
                    "dont_unroll" | "loop" | "dont_flatten" | "branch" => hint = Hint::Keep,
                    _ => {}
                }
                if self.parser.kind() == TokenKind::OpenParen {
                    self.parser.skip_group()?;
                }
                if !self.parser.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.parser.expect(TokenKind::CloseBracket)?;
            self.parser.expect(TokenKind::CloseBracket)?;
        }
        Ok(hint)
    }
}
