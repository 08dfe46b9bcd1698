//! Splits text into tokens, interns words, and decides on the way which `<` and `>` enclose template lists.

use polyshade_base::{Diagnostic, Diagnostics, Handle, Names, SourceFile, Span, limits};

use super::ast::BinaryOperator as Binary;
use super::token::{Token, TokenKind, Tokens};
use super::{keywords, number};

pub fn tokenize(file: &SourceFile, names: &mut Names, diagnostics: &mut Diagnostics) -> Tokens {
    let text = &*file.text;
    names.reserve(64 + text.len() / 64);
    let mut lexer = Lexer {
        text,
        base: file.start,
        tokens: Tokens { list: Vec::with_capacity(16 + text.len() / 3), numbers: Vec::with_capacity(text.len() / 64) },
        word_kinds: Vec::with_capacity(64 + text.len() / 64),
        candidates: Vec::new(),
        depth: 0,
        names,
        diagnostics,
    };
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        at = match BYTE_CLASSES[usize::from(byte)] {
            ByteClass::Blank => at + 1,
            ByteClass::Letter => lexer.word(at),
            ByteClass::Digit => lexer.number(at),
            ByteClass::Other => lexer.symbol(at, byte),
        };
    }
    lexer.push(TokenKind::End, text.len(), text.len(), 0);
    lexer.tokens
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum ByteClass {
    Letter,
    Digit,
    Blank,
    Other,
}

const BYTE_CLASSES: [ByteClass; 256] = {
    let mut classes = [ByteClass::Other; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => ByteClass::Letter,
            b'0'..=b'9' => ByteClass::Digit,
            b' ' | b'\t'..=b'\r' => ByteClass::Blank,
            _ => ByteClass::Other,
        };
        byte += 1;
    }
    classes
};

/// A `<` after a word, which a later `>` at the same depth would make the start of a template list.
struct Candidate {
    token: usize,
    depth: u32,
}

struct Lexer<'a> {
    text: &'a str,
    base: u32,
    tokens: Tokens,
    /// The kind of each interned name.
    word_kinds: Vec<TokenKind>,
    candidates: Vec<Candidate>,
    /// How many parentheses and brackets are open.
    depth: u32,
    names: &'a mut Names,
    diagnostics: &'a mut Diagnostics,
}

// Each method takes the position of a token, and returns the position after it.
impl Lexer<'_> {
    #[inline(always)]
    fn push(&mut self, kind: TokenKind, start: usize, end: usize, data: usize) -> usize {
        let length = (end - start) as u16;
        self.tokens.list.push(Token { kind, length, start: self.base + start as u32, data: data as u32 });
        end
    }

    #[cold]
    fn error(&mut self, start: usize, end: usize, message: impl Into<String>) -> usize {
        // A run of junk is one mistake.
        if self.tokens.list.last().is_none_or(|last| last.kind != TokenKind::Error) {
            let span = Span { start: self.base + start as u32, end: self.base + end as u32 };
            self.diagnostics.push(Diagnostic::error(span, message));
            self.push(TokenKind::Error, start, start, 0);
        }
        end
    }

    #[inline(always)]
    fn word(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let mut end = start;
        while bytes.get(end).is_some_and(|&byte| BYTE_CLASSES[usize::from(byte)] <= ByteClass::Digit) {
            end += 1;
        }
        if bytes.get(end).is_some_and(|byte| !byte.is_ascii()) {
            end = self.end_of_unicode_word(end);
        }
        let word = &self.text[start..end];
        let name = self.names.intern(word).index();
        let kind = match self.word_kinds.get(name) {
            Some(&kind) => kind,
            None if word.len() > limits::NAME_BYTES => {
                let message = format!("a name is limited to {} bytes", limits::NAME_BYTES);
                return self.error(start, start + 1, message).max(end);
            }
            None => {
                let kind = keywords::classify(word);
                self.word_kinds.resize(name, TokenKind::Error);
                self.word_kinds.push(kind);
                kind
            }
        };
        self.push(kind, start, end, name)
    }

    #[cold]
    fn end_of_unicode_word(&self, from: usize) -> usize {
        self.text[from..].find(|next| !unicode_ident::is_xid_continue(next)).map_or(self.text.len(), |at| from + at)
    }

    fn number(&mut self, start: usize) -> usize {
        let (length, value) = number::scan(&self.text[start..]);
        match value {
            Ok(number) => {
                self.tokens.numbers.push(number);
                self.push(TokenKind::Number, start, start + length, self.tokens.numbers.len() - 1)
            }
            Err(message) => self.error(start, start + length, message),
        }
    }

    #[inline(always)]
    fn symbol(&mut self, start: usize, byte: u8) -> usize {
        use TokenKind::*;
        let peek = |offset: usize| self.text.as_bytes().get(start + offset).copied().unwrap_or(0);
        let operator = |operator, length| {
            if peek(length) == b'=' { (Compound(operator), length + 1) } else { (Operator(operator), length) }
        };
        let (kind, length) = match byte {
            b'(' | b'[' => {
                self.depth += 1;
                (if byte == b'(' { ParenOpen } else { BracketOpen }, 1)
            }
            b')' | b']' => {
                self.drop_nested_candidates();
                self.depth = self.depth.saturating_sub(1);
                (if byte == b')' { ParenClose } else { BracketClose }, 1)
            }
            b',' => (Comma, 1),
            b'.' if peek(1).is_ascii_digit() => return self.number(start),
            b'.' => (Dot, 1),
            b';' => (self.end_expression(Semicolon), 1),
            b':' => (self.end_expression(Colon), 1),
            b'{' => (self.end_expression(BraceOpen), 1),
            b'}' => (BraceClose, 1),
            b'@' => (At, 1),
            b'~' => (Tilde, 1),
            b'=' if peek(1) == b'=' => (Operator(Binary::Equal), 2),
            b'=' => (self.end_expression(Equals), 1),
            b'!' if peek(1) == b'=' => (Operator(Binary::NotEqual), 2),
            b'!' => (Bang, 1),
            b'+' if peek(1) == b'+' => (PlusPlus, 2),
            b'+' => operator(Binary::Add, 1),
            b'-' if peek(1) == b'-' => (MinusMinus, 2),
            b'-' if peek(1) == b'>' => (Arrow, 2),
            b'-' => operator(Binary::Subtract, 1),
            b'*' => operator(Binary::Multiply, 1),
            b'/' if peek(1) == b'/' => return self.line_comment(start),
            b'/' if peek(1) == b'*' => return self.block_comment(start),
            b'/' => operator(Binary::Divide, 1),
            b'%' => operator(Binary::Remainder, 1),
            b'^' => operator(Binary::Xor, 1),
            b'&' | b'|' if peek(1) == byte => {
                self.drop_nested_candidates();
                (Operator(if byte == b'&' { Binary::LogicalAnd } else { Binary::LogicalOr }), 2)
            }
            b'&' => operator(Binary::And, 1),
            b'|' => operator(Binary::Or, 1),
            b'<' if peek(1) == b'<' => operator(Binary::ShiftLeft, 2),
            b'<' if peek(1) == b'=' => (Operator(Binary::LessEqual), 2),
            b'<' => {
                self.add_candidate();
                (Operator(Binary::Less), 1)
            }
            b'>' if self.candidates.last().is_some_and(|candidate| candidate.depth == self.depth) => {
                self.close_template();
                (TemplateClose, 1)
            }
            b'>' if peek(1) == b'>' => operator(Binary::ShiftRight, 2),
            b'>' if peek(1) == b'=' => (Operator(Binary::GreaterEqual), 2),
            b'>' => (Operator(Binary::Greater), 1),
            _ => return self.unusual(start),
        };
        if let Compound(_) = kind {
            self.end_expression(kind);
        }
        self.push(kind, start, start + length, 0)
    }

    #[cold]
    fn unusual(&mut self, start: usize) -> usize {
        let character = self.text[start..].chars().next().unwrap_or_default();
        let end = start + character.len_utf8();
        match character {
            '\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}' => end,
            _ if unicode_ident::is_xid_start(character) => self.word(start),
            '\u{feff}' => self.error(start, end, "WGSL does not allow a byte-order mark; save the file without one"),
            '#' => self.error(start, end, "unexpected `#`: WGSL has no preprocessor"),
            '?' => self.error(start, end, "WGSL has no `?:` operator; use `select(if_false, if_true, condition)`"),
            _ => self.error(start, end, format!("unexpected character `{}`", character.escape_debug())),
        }
    }

    fn add_candidate(&mut self) {
        use TokenKind::*;
        if self.tokens.list.last().is_some_and(|last| matches!(last.kind, Identifier | Keyword(_) | Reserved)) {
            self.candidates.push(Candidate { token: self.tokens.list.len(), depth: self.depth });
        }
    }

    fn close_template(&mut self) {
        if let Some(candidate) = self.candidates.pop() {
            self.tokens.list[candidate.token].kind = TokenKind::TemplateOpen;
        }
    }

    #[inline]
    fn drop_nested_candidates(&mut self) {
        while self.candidates.pop_if(|candidate| candidate.depth >= self.depth).is_some() {}
    }

    /// No template list spans a token that cannot be in an expression.
    #[inline]
    fn end_expression(&mut self, kind: TokenKind) -> TokenKind {
        self.candidates.clear();
        self.depth = 0;
        kind
    }

    fn line_comment(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let mut at = start + 2;
        loop {
            // Skips to the next byte that could start a line break or be a null.
            at += bytes[at..].iter().position(|&byte| byte as i8 <= b'\r' as i8).unwrap_or(bytes.len() - at);
            match bytes[at..] {
                [] | [0 | b'\n'..=b'\r', ..] | [0xc2, 0x85, ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..] => return at,
                _ => at += 1,
            }
        }
    }

    fn block_comment(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let (mut at, mut open) = (start + 2, 1usize);
        while open > 0 {
            (at, open) = match bytes[at..] {
                [] => return self.error(start, start + 2, "this comment is never closed").max(at),
                [b'*', b'/', ..] => (at + 2, open - 1),
                [b'/', b'*', ..] => (at + 2, open + 1),
                [0, ..] => (self.unusual(at), open),
                _ => (at + 1, open),
            };
        }
        at
    }
}
