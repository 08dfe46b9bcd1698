//! Text to words.

use polyshade_base::{Diagnostic, HashMap, HashSet, Span};
use polyshade_ir::Scalar;

use super::{Context, number};
use crate::Environment;
use crate::grammar::{Kind, Pattern, Row, Table};
use crate::words::{HEADER_WORDS, INSTRUCTION_WORDS, push_number, push_text};

/// An assembled module.
#[derive(Clone, Debug, Default)]
pub struct Assembly {
    /// The binary.
    pub words: Vec<u32>,
    /// For each word, the place in the text of its instruction.
    pub spans: Vec<Span>,
}

/// Assembles `text`, whose first byte is at the offset `start` of its source map. Numeric ids keep their numbers.
pub fn assemble(text: &str, start: u32, environment: Environment) -> Result<Assembly, Diagnostic> {
    let tokens = tokenize(text, start)?;
    let mut assembler = Assembler {
        tokens: &tokens,
        instructions: Table::instructions().0.iter().map(|row| (row.name(), row)).collect(),
        numbered: tokens.iter().filter_map(|token| token.text.strip_prefix('%')?.parse().ok()).collect(),
        ..Assembler::default()
    };
    let mut assembly = Assembly { words: vec![0; HEADER_WORDS], spans: vec![Span::NONE; HEADER_WORDS] };
    while !assembler.tokens.is_empty() {
        let span = assembler.instruction(&mut assembly.words)?;
        assembly.spans.resize(assembly.words.len(), span);
    }
    let bound = assembler.numbered.into_iter().fold(assembler.last_named, u32::max).saturating_add(1);
    assembly.words[..HEADER_WORDS].copy_from_slice(&environment.header(bound));
    Ok(assembly)
}

#[derive(Clone, Copy)]
struct Token<'t> {
    text: &'t str,
    span: Span,
}

impl Token<'_> {
    fn is_not(self, expected: &str) -> Diagnostic {
        Diagnostic::error(self.span, format!("expected {expected}, found `{}`", self.text))
    }
}

fn tokenize(text: &str, start: u32) -> Result<Vec<Token<'_>>, Diagnostic> {
    let (bytes, mut tokens, mut at) = (text.as_bytes(), Vec::new(), 0);
    let until =
        |from: usize, stop: fn(u8) -> bool| from + bytes[from..].iter().take_while(|&&byte| !stop(byte)).count();
    while let Some(&byte) = bytes.get(at) {
        let span = |end: usize| Span { start: start + at as u32, end: start + end as u32 };
        let end = match byte {
            b';' => until(at, |byte| byte == b'\n' || byte == b'\r'),
            b'"' => {
                let mut is_escaped = false;
                let length = bytes[at + 1..].iter().position(|&byte| {
                    let closes = byte == b'"' && !is_escaped;
                    is_escaped = byte == b'\\' && !is_escaped;
                    closes
                });
                at + 2 + length.ok_or_else(|| Diagnostic::error(span(at + 1), "this string has no closing quote"))?
            }
            _ if byte.is_ascii_whitespace() => at + 1,
            _ => until(at, |byte| byte.is_ascii_whitespace() || byte == b';'),
        };
        if byte != b';' && !byte.is_ascii_whitespace() {
            tokens.push(Token { text: &text[at..end], span: span(end) });
        }
        at = end;
    }
    Ok(tokens)
}

#[derive(Default)]
struct Assembler<'t> {
    tokens: &'t [Token<'t>],
    instructions: HashMap<&'static str, &'static Row>,
    /// The ids that the text gives by number, which names must avoid.
    numbered: HashSet<u32>,
    named: HashMap<&'t str, u32>,
    last_named: u32,
    context: Context,
}

impl<'t> Assembler<'t> {
    fn next_operand(&mut self) -> Option<Token<'t>> {
        let (&next, rest) = self.tokens.split_first()?;
        let is_opcode = next.text.strip_prefix("Op").is_some_and(|name| name.starts_with(char::is_uppercase));
        if is_opcode || rest.first().is_some_and(|after| after.text == "=") {
            return None;
        }
        self.tokens = rest;
        Some(next)
    }

    fn instruction(&mut self, words: &mut Vec<u32>) -> Result<Span, Diagnostic> {
        let (result, opcode) = match *self.tokens {
            [result, Token { text: "=", .. }, opcode, ..] => (Some(result), opcode),
            _ => (None, self.tokens[0]),
        };
        let mut span = self.tokens[0].span.to(opcode.span);
        self.tokens = &self.tokens[if result.is_some() { 3 } else { 1 }..];
        let row = *self.instructions.get(opcode.text).ok_or_else(|| opcode.is_not("an instruction"))?;
        let (name, position) = (opcode.text, row.result_position());
        if result.is_some() != position.is_some() {
            let problem = if result.is_some() { "has no result" } else { "needs an id for its result" };
            return Err(Diagnostic::error(span, format!("`{name}` {problem}")));
        }
        let (mut pattern, mut operands) = (Pattern::of(row), Vec::new());
        while let Some(token) = if position == Some(operands.len()) { result } else { self.next_operand() } {
            span.end = span.end.max(token.span.end);
            let kind = pattern.next_kind().ok_or_else(|| token.is_not(&format!("no more operands for `{name}`")))?;
            self.operand(kind, token, &mut operands)?;
            pattern.follow(kind, operands[operands.len() - 1]);
        }
        if !pattern.is_satisfied() {
            return Err(Diagnostic::error(span, format!("`{name}` needs more operands")));
        }
        if operands.len() >= INSTRUCTION_WORDS {
            return Err(Diagnostic::error(span, format!("an instruction can have at most {INSTRUCTION_WORDS} words")));
        }
        self.context.learn(row, &operands);
        words.push((operands.len() as u32 + 1) << 16 | row.value);
        words.append(&mut operands);
        Ok(span)
    }

    fn operand(&mut self, kind: Kind, token: Token<'t>, words: &mut Vec<u32>) -> Result<(), Diagnostic> {
        let text = token.text;
        let number = |scalar: Scalar, digits| {
            number::parse(scalar, digits)
                .ok_or_else(|| token.is_not(&format!("a number that fits `{}`", scalar.name())))
        };
        let word = match kind {
            _ if text.starts_with('!') => number(Scalar::U32, &text[1..])? as u32,
            _ if kind.is_id() => self.id(text).ok_or_else(|| token.is_not("an id"))?,
            Kind::LiteralString => {
                let quoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                push_text(words, &unescape(quoted.ok_or_else(|| token.is_not("a string"))?));
                return Ok(());
            }
            Kind::LiteralContextDependentNumber => {
                let unknown = || Diagnostic::error(token.span, "the type of this number is unknown or unsupported");
                let scalar = self.context.number_type(words).ok_or_else(unknown)?;
                push_number(words, scalar, number(scalar, text)?);
                return Ok(());
            }
            Kind::LiteralFloat => number(Scalar::F32, text)? as u32,
            Kind::LiteralSpecConstantOpInteger => {
                self.instructions.get(&*format!("Op{text}")).ok_or_else(|| token.is_not("an opcode"))?.value
            }
            Kind::LiteralInteger => number(if text.starts_with('-') { Scalar::I32 } else { Scalar::U32 }, text)? as u32,
            Kind::LiteralExtInstInteger => match self.context.set(words).and_then(|set| set.named(text)) {
                Some(row) => row.value,
                None => text.parse().map_err(|_| token.is_not("an instruction of this set"))?,
            },
            _ => {
                let mut values = text.split('|').map(|name| kind.table().named(name).map(|row| row.value));
                let value = values.try_fold(0, |mask, value| Some(mask | value?));
                value
                    .filter(|_| kind.is_mask() || !text.contains('|'))
                    .ok_or_else(|| token.is_not(&format!("a `{kind:?}`")))?
            }
        };
        words.push(word);
        Ok(())
    }

    fn id(&mut self, text: &'t str) -> Option<u32> {
        let name = text.strip_prefix('%').filter(|name| !name.is_empty())?;
        Some(name.parse().unwrap_or_else(|_| {
            *self.named.entry(name).or_insert_with(|| {
                self.last_named += 1;
                while self.numbered.contains(&self.last_named) {
                    self.last_named += 1;
                }
                self.last_named
            })
        }))
    }
}

fn unescape(quoted: &str) -> String {
    let mut letters = quoted.chars();
    std::iter::from_fn(|| letters.next().and_then(|letter| if letter == '\\' { letters.next() } else { Some(letter) }))
        .collect()
}
